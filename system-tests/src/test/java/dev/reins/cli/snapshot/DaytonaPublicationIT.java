package dev.reins.cli.snapshot;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.schemas.Json;
import dev.reins.system.fixture.ImageCheckout;
import dev.reins.system.fixture.Reins;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From the push to the active snapshot. The image is in the engine already, and each snapshot is given its digest. */
class DaytonaPublicationIT {
    private static final String HASH = "ab".repeat(32);
    private static final String TIMEOUT = "Job 0b9e1c52-7a43-4d1e-9f60-3c5d8e2a7b14 timed out after 30000ms";
    private static final String DELETE = "DELETE /snapshots/.*";

    private static DaytonaDouble daytona;
    private static DaytonaClient client;

    private final String name = "image-" + UUID.randomUUID();
    private final int earlierDeletes = daytona.calls(DELETE).size();
    private final ObjectNode rules = Json.object()
            .put("pollSeconds", 0.01)
            .put("polls", 6000)
            .put("removalPollSeconds", 0.01)
            .put("removalPolls", 6000);
    private Consumer<JsonObject> oddity = _ -> {};
    private Runnable beforeDiscarding = () -> {};
    private int pushes;

    @BeforeAll
    static void start() {
        daytona = DaytonaDouble.start();
        client = ImageCheckout.client(daytona);
    }

    @AfterEach
    void mend() {
        daytona.faults().clear();
    }

    @AfterAll
    static void stop() {
        client.close();
        daytona.close();
    }

    @Test
    void aNameThatIsTakenOnALaterPageStopsThePush() {
        daytona.registerSnapshot(name, Podman.STOCK_IMAGE);
        addNamesakes();

        assertThatThrownBy(this::publish).hasMessageContaining("exists already");
        assertThat(pushes).isZero();
        assertThat(deletes()).isZero();
    }

    @Test
    void namesThatOnlyContainItAreNoMatchAndALostReplyIsNoFailure() throws Exception {
        addNamesakes();
        daytona.faults().on("POST /snapshots").loseReply();

        publish();

        assertThat(snapshot().getMap())
                .contains(entry("state", "active"), entry("cpu", 2), entry("mem", 4), entry("disk", 10));
    }

    @Test
    void aListThatCannotBeReadToItsEndStopsThePush() {
        addNamesakes();
        daytona.faults().on("GET /snapshots").containing("page=2").answer(403, "no");
        assertThatThrownBy(this::publish).hasMessageContaining("403");

        rules.put("maxPages", 1);
        assertThatThrownBy(this::publish).hasMessageContaining("over 1 pages");

        // As when pages shift: one is seen twice, and so another not at all.
        rules.put("maxPages", 100);
        String id = UUID.randomUUID().toString();
        List.of("-a", "-c").forEach(end -> daytona.changeSnapshot(name + end, it -> it.put("id", id)));
        assertThatThrownBy(this::publish).hasMessageContaining("incomplete");
        assertThat(pushes).isZero();
    }

    @Test
    void aPlainRefusalEndsItAtOnce() {
        daytona.faults().on("POST /snapshots").answer(403, "Snapshot quota exceeded");

        assertThatThrownBy(this::publish).hasMessageContaining("quota exceeded");
    }

    @Test
    void pollsRunOutAndTheSnapshotStays() {
        rules.put("polls", 3);
        daytona.faults().stick("pending");

        assertThatThrownBy(this::publish).hasMessageContaining("still pending after 3 polls");

        daytona.faults().clear();
        Reins.eventually().until(() -> snapshot().getString("state").equals("active"));
    }

    @Test
    void theTimeoutIsRetriedUnderTheSameName() throws Exception {
        daytona.faults().timeOutNextSnapshot();

        publish();

        assertThat(snapshot().getString("state")).isEqualTo("active");
        assertThat(List.of(pushes, deletes())).containsExactly(2, 1);
    }

    @Test
    void theThirdFailureIsLeftInPlace() {
        IntStream.range(0, 3).forEach(_ -> daytona.faults().timeOutNextSnapshot());

        assertThatThrownBy(this::publish).hasMessageContaining("in attempt 3");
        assertThat(snapshot().getString("state")).isEqualTo("error");
        assertThat(List.of(pushes, deletes())).containsExactly(3, 2);
    }

    static Stream<Arguments> oddities() {
        return Stream.of(
                arguments("id", "7", "not a UUID"),
                arguments("createdAt", "2020-01-01T00:00:00Z", "dates from"),
                arguments("createdAt", "yesterday", "dates from"),
                arguments("ref", "registry.invalid/daytona/daytona-" + "cd".repeat(32) + ":daytona", "the pushed one"),
                arguments("mem", 8, "8 GiB of memory"),
                arguments("regionIds", JsonArray.of("us", "eu"), "regions"),
                arguments("lastUsedAt", "2026-01-01T00:00:00Z", "ended as error"),
                arguments("lastUsedAt", null, "ended as error"));
    }

    @ParameterizedTest
    @MethodSource("oddities")
    void aTimedOutCandidateThatIsUsedOrMayBeAnothersIsNotDeleted(
            String field, Object valueUnlessLeftOut, String complaint) {
        oddity = it -> it.getMap().compute(field, (_, _) -> valueUnlessLeftOut);
        daytona.faults().timeOutNextSnapshot();

        assertThatThrownBy(this::publish).hasMessageContainingAll(complaint, "left in place");
        assertThat(deletes()).isZero();
    }

    @Test
    void anActiveSnapshotOfAnotherImageIsNoSuccess() {
        oddity = it -> it.put("ref", "other");

        assertThatThrownBy(this::publish).hasMessageContaining("is active, but may not be this attempt's");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Timeout processing snapshot on initial runner",
                TIMEOUT + ", twice",
                "Job 7 timed out after 30000ms"
            })
    void noOtherFailureIsRetried(String reason) {
        daytona.faults().failNextSnapshot(reason);

        assertThatThrownBy(this::publish).hasMessageContaining(reason);
        assertThat(deletes()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"lastUsedAt, 2026-01-01T00:00:00Z", "id, 0b9e1c52-7a43-4d1e-9f60-3c5d8e2a7b14"})
    void aCandidateIsReadAgainBeforeItIsDeleted(String field, String value) {
        daytona.faults().timeOutNextSnapshot();
        beforeDiscarding = () -> daytona.changeSnapshot(name, it -> it.put(field, value));

        assertThatThrownBy(this::publish).hasMessageContaining("nothing was deleted");
        assertThat(deletes()).isZero();
    }

    @Test
    void aNameThatIsNotFreedEndsIt() {
        rules.put("removalPolls", 2);
        daytona.faults().timeOutNextSnapshot();
        daytona.faults().stick("removing");

        assertThatThrownBy(this::publish).hasMessageContaining("still held");
        assertThat(pushes).isOne();
    }

    @Test
    void anotherSnapshotThatTakesTheFreedNameEndsIt() {
        daytona.faults().timeOutNextSnapshot();
        daytona.faults().stick("removing");
        var usurper = CompletableFuture.runAsync(() -> {
            Reins.eventually()
                    .until(() -> deletes() == 1 && snapshot().getString("state").equals("removing"));
            daytona.changeSnapshot(
                    name, it -> it.put("id", UUID.randomUUID().toString()).put("state", "active"));
        });

        assertThatThrownBy(this::publish).hasMessageContaining("another snapshot");
        usurper.join();
        assertThat(List.of(pushes, deletes())).containsExactly(1, 1);
    }

    /** They are newer, so they fill the first page. */
    private void addNamesakes() {
        List.of("-a", "-b", "-c").forEach(end -> daytona.registerSnapshot(name + end, Podman.STOCK_IMAGE));
    }

    private void publish() throws IOException, InterruptedException {
        DaytonaPublication.Push push = () -> {
            pushes++;
            daytona.faults()
                    .changeNextSnapshot(it ->
                            oddity.accept(it.put("ref", "registry.invalid/daytona/daytona-" + HASH + ":daytona")));
            return new DaytonaPublication.Pushed(Podman.STOCK_IMAGE, "sha256:" + HASH);
        };
        var progress = new Listener(line -> {
            if (line.contains("Removing")) {
                beforeDiscarding.run();
            }
        });
        new DaytonaPublication(
                        new DaytonaCatalog(client, Json.MAPPER.convertValue(rules, DaytonaRules.class)),
                        name,
                        push,
                        progress)
                .run();
    }

    private JsonObject snapshot() {
        return daytona.snapshots().stream()
                .filter(it -> it.getString("name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private int deletes() {
        return daytona.calls(DELETE).size() - earlierDeletes;
    }
}
