package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.journal.RunFollower;
import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.KafkaException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@link RunFollower} on a healthy server. {@link CrashIT} has it through a crash. */
@ExtendWith(SharedServer.class)
class JavaLibraryIT {
    private final Reins reins;
    private final Api api;

    @AutoClose
    private final Cluster cluster;

    private final List<Entry> entries = new ArrayList<>();

    JavaLibraryIT(Reins reins) throws IOException {
        this.reins = reins;
        api = reins.api();
        cluster = reins.cluster();
    }

    @Test
    void aRunIsFollowedFromItsSubmitAndFromEveryPosition() throws Exception {
        Request request = Request.shell("seq 3");
        reins.kafka().command(request.asSubmit().getBytes(UTF_8));

        Run run = follow(request.id(), 0);

        assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
        assertThat(entries)
                .filteredOn(entry -> entry.kind().equals(Entry.STDOUT))
                .map(Entry::text)
                .containsExactly("1", "2", "3");
        for (long after = 0; after <= run.lastSeq(); after++) {
            assertThat(follow(request.id(), after)).isEqualTo(run);
            assertThat(entries)
                    .map(Entry::seq)
                    .isEqualTo(LongStream.rangeClosed(after + 1, run.lastSeq())
                            .boxed()
                            .toList());
        }
        assertRefused(ErrorCode.POSITION_PAST_END, () -> follow(request.id(), run.lastSeq() + 1));
    }

    @Test
    void aRunThatEndsInTheQueueHasOnlyItsState() {
        String id = api.submit(Request.shell("true").with("pool", "nobody").with("limits.queueSeconds", 1));

        assertThat(follow(id, 0).error().code()).isEqualTo("queue_timeout");
        assertThat(entries).isEmpty();
    }

    @Test
    void anErasedRunIsToldFromAnUnknownOne() {
        String id = api.run(Request.shell("true")).path("runId").asText();
        api.delete("/v1/runs/" + id);
        Reins.eventually()
                .until(() -> reins.kafka().records("reins.runs", id).getLast().value() == null);

        assertRefused(ErrorCode.RUN_ERASED, () -> follow(id, 0));
        assertRefused(
                ErrorCode.NOT_FOUND,
                () -> new RunFollower(cluster, Duration.ofSeconds(1)).follow(RunKey.of("unknown"), 0, entries::add));
    }

    @Test
    void whatTheCallbackThrowsIsNotTakenForAnOutage() {
        String id = api.submit(Request.shell("true"));
        var own = new KafkaException("the caller's own");

        assertThatThrownBy(() -> new RunFollower(cluster, Reins.PATIENCE).follow(RunKey.of(id), 0, _ -> {
                    throw own;
                }))
                .isSameAs(own);
    }

    private Run follow(String runId, long afterSeq) {
        entries.clear();
        return new RunFollower(cluster, Reins.PATIENCE).follow(RunKey.of(runId), afterSeq, entries::add);
    }

    private static void assertRefused(ErrorCode code, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
