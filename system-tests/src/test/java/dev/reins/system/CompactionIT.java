package dev.reins.system;

import static dev.reins.system.fixture.Reins.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class CompactionIT {
    private static final List<String> TOPICS = List.of("reins.journal", "reins.runs");
    private static final Map<String, String> EAGER = Map.of(
            "segment.ms", "200",
            "max.compaction.lag.ms", "200",
            "min.cleanable.dirty.ratio", "0",
            "delete.retention.ms", "0");

    @Test
    void compactionRemovesWhatIsSupersededOrErasedAndNothingElse() throws Exception {
        try (var reins = new Reins("compaction").start();
                var gate = new Gate()) {
            Api api = reins.api();
            PlainKafka kafka = reins.kafka();
            kafka.configure(ConfigResource.Type.BROKER, "", Map.of("log.cleaner.backoff.ms", "100"));
            // A lone broker has one partition, so the erased run leaves holes before, within and after the others.
            String erased = "erased";
            String live = "live";
            String finished = "finished";
            try (var halfway = new Gate()) {
                api.submit(Request.shell("seq 3000; %s; seq 3000".formatted(halfway.pass()))
                        .with("runId", erased));
                api.awaitLine(erased, "stdout", "3000");
                api.submit(Request.shell("seq 500; %s; seq 501 1000".formatted(gate.pass()))
                        .with("runId", live));
                api.awaitLine(live, "stdout", "500");
                api.output(Request.shell("seq 1000").with("runId", finished));
            }
            api.awaitEnd(erased, "succeeded");
            assertThat(kafka.states(finished)).hasSizeGreaterThan(1);

            for (String topic : TOPICS) {
                kafka.configure(ConfigResource.Type.TOPIC, topic, EAGER);
            }
            api.delete("/v1/runs/" + erased).expect(204);
            eventually().pollInterval(Duration.ofMillis(250)).untilAsserted(() -> {
                assertThat(kafka.states(finished)).hasSize(1);
                assertThat(kafka.records("reins.runs", erased)).isEmpty();
                assertThat(kafka.records("reins.journal", erased).size()).isZero();
            });

            assertThat(kafka.states(finished).getLast().get("status")).hasToString("succeeded");
            assertWhole(reins, finished);

            reins.stop();
            gate.open();
            reins.start();

            api.awaitEnd(live, "succeeded");
            assertThat(gate.arrivals()).isOne();
            assertThat((long) kafka.journal(live).getLast().get("epoch")).isGreaterThan(1);
            assertWhole(reins, live);
            assertWhole(reins, finished);
            api.get("/v1/runs/" + erased).problem(404, "not_found");
            api.post("/v1/runs", Request.shell("true").with("runId", erased)).problem(409, "run_erased");
        }
    }

    private static void assertWhole(Reins reins, String runId) throws IOException {
        List<String> lines =
                IntStream.rangeClosed(1, 1000).mapToObj(String::valueOf).toList();
        long lastSeq = reins.api().show(runId).path("lastSeq").asLong();
        assertThat(reins.kafka().lines(runId, "stdout")).isEqualTo(lines);
        assertThat(reins.api().journal(runId).spanning(0, lastSeq).texts("stdout"))
                .isEqualTo(lines);
        Entries.ofNdjson(reins.api()
                        .get("/v1/runs/" + runId + "/journal?after=400")
                        .text())
                .spanning(400, lastSeq);
    }
}
