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
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class CompactionIT {
    private static final List<String> TOPICS = List.of("reins.journal", "reins.pages", "reins.runs");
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
            String scattered = scatteredRun(api);
            assertThat(kafka.records("reins.pages", scattered)).hasSize(1);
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
            assertThatItsPageIsReadAndErased(reins, scattered);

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

    /** Prints 1 to 3, with thousands of other runs' lines between them. */
    private static String scatteredRun(Api api) throws IOException {
        try (var first = new Gate();
                var second = new Gate()) {
            String id =
                    api.submit(Request.shell("echo 1; %s; echo 2; %s; echo 3".formatted(first.pass(), second.pass())));
            for (Gate gate : List.of(first, second)) {
                api.awaitLine(id, "stdout", gate == first ? "1" : "2");
                api.output(Request.shell("seq 2500"));
                gate.open();
            }
            api.awaitEnd(id, "succeeded");
            return id;
        }
    }

    /** Its lines are taken out of the journal, so only the page can give them. */
    private static void assertThatItsPageIsReadAndErased(Reins reins, String runId) throws Exception {
        PlainKafka kafka = reins.kafka();
        long lastSeq = reins.api().show(runId).path("lastSeq").asLong();
        for (var record : kafka.records("reins.journal", runId)) {
            kafka.send(new ProducerRecord<>("reins.journal", record.key(), null));
        }
        eventually()
                .pollInterval(Duration.ofMillis(250))
                .until(() -> kafka.journal(runId).isEmpty());
        assertThat(reins.api().journal(runId).spanning(0, lastSeq).texts("stdout"))
                .containsExactly("1", "2", "3");
        Entries.ofNdjson(reins.api()
                        .get("/v1/runs/" + runId + "/journal?after=" + (lastSeq - 3))
                        .text())
                .spanning(lastSeq - 3, lastSeq);

        reins.api().delete("/v1/runs/" + runId).expect(204);
        eventually()
                .pollInterval(Duration.ofMillis(250))
                .until(() -> kafka.records("reins.pages", runId).isEmpty());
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
