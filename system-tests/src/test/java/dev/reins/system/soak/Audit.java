package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.PlainKafka;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares what Reins says of the chaos soak's runs with what their processes told the {@link Witness}. */
final class Audit {
    private final Client client;
    private final Witness witness;
    private final Map<String, List<JsonNode>> events;
    private final Map<String, List<String>> workspaces = new HashMap<>();
    private final Map<String, Integer> counts = new TreeMap<>();

    Audit(Client client, Witness witness, PlainKafka kafka) {
        this.client = client;
        this.witness = witness;
        events = kafka.records("reins.events").stream()
                .collect(Collectors.groupingBy(
                        record -> record.key().replace("default/", ""),
                        Collectors.mapping(
                                record -> Api.parse(new String(record.value(), UTF_8)), Collectors.toList())));
    }

    /** @param viewed what a live viewer saw, if there was one */
    void check(Errand errand, @Nullable Entries viewed) {
        JsonNode run = client.show(errand.id());
        assertThat(run.path("status").asText()).as("the status of %s", run).isEqualTo(errand.verdict());
        count("runs " + errand.verdict(), 1);
        Entries journal =
                client.journal(errand.id()).spanning(0, run.path("lastSeq").asLong());
        count("journal entries", journal.all().size());
        if (errand.cancelAfter() == null) {
            assertThat(run.path("exitCode").asInt(-1))
                    .as("the exit code of %s", run)
                    .isEqualTo(errand.exitCode());
            checkWhole(errand.id(), errand.lines(), journal.texts("stdout"));
            if (errand.hasSetup()) {
                checkWhole(errand.setupJob(), Errand.SETUP_LINES, journal.texts("setup"));
            }
        } else {
            checkCutShort(errand.id(), journal.texts("stdout"));
            checkCutShort(errand.setupJob(), journal.texts("setup"));
        }
        count("agents started", witness.of(errand.id()).size());
        workspaces.put(errand.id(), journal.texts("stderr"));
        if (viewed != null) {
            assertThat(viewed).as("what the viewer of %s saw", errand.id()).isEqualTo(journal);
            count("live viewers", 1);
        }
        checkEvents(errand.id(), run);
    }

    private void checkWhole(String job, int lines, List<String> journaled) {
        assertThat(witness.of(job)).as("the starts of %s", job).hasSize(1);
        assertThat(journaled).isEqualTo(Witness.lines(job, lines));
    }

    /** The signal may have come between a line and its report. */
    private void checkCutShort(String job, List<String> journaled) {
        assertThat(witness.of(job)).as("the starts of %s", job).hasSizeLessThan(2);
        int reported = witness.of(job).stream().mapToInt(life -> life.lines).sum();
        assertThat(journaled)
                .isIn(
                        Witness.lines(job, reported),
                        Witness.lines(job, reported + witness.of(job).size()));
    }

    private void checkEvents(String runId, JsonNode run) {
        List<JsonNode> inTopic = events.getOrDefault(runId, List.of());
        assertThat(inTopic).as("the events of %s", runId).doesNotHaveDuplicates();
        assertThat(inTopic)
                .filteredOn(event -> event.path("type").asText().equals("RUN_STARTED"))
                .as("the first event of %s", runId)
                .hasSize(1)
                .containsExactly(inTopic.getFirst());
        assertThat(inTopic)
                .filteredOn(event -> event.at("/metadata/run").isObject())
                .containsExactly(inTopic.getLast());
        assertThat(inTopic.getLast().at("/metadata/run/status")).isEqualTo(run.path("status"));
        assertThat(inTopic)
                .as("the topic's events, against those made from the journal")
                .isEqualTo(Events.parse(client.ask(api -> api.get("/v1/runs/%s/events".formatted(runId)))
                                .expect(200)
                                .text())
                        .all());
        count("events", inTopic.size());
    }

    /** Runs that share a key or a thread never overlap, and a thread's turns find the files of all before. */
    void checkTurns(List<Errand> sharing) {
        List<Errand> turns = sharing.stream()
                .sorted(Comparator.comparingLong(errand -> lifeOf(errand).began))
                .toList();
        for (int i = 0; i < turns.size(); i++) {
            Errand turn = turns.get(i);
            if (i > 0) {
                assertThat(lifeOf(turn).began)
                        .as("the start of %s, after the end of %s", turn, turns.get(i - 1))
                        .isGreaterThan(lifeOf(turns.get(i - 1)).lastHeard);
            }
            assertThat(workspaces.get(turn.id()))
                    .as("who had used the workspace of %s", turn)
                    .isEqualTo(turns.subList(turn.thread() == null ? i : 0, i + 1).stream()
                            .map(Errand::id)
                            .toList());
            count(turn.thread() == null ? "runs with a key" : "runs in a thread", 1);
        }
    }

    private Witness.Life lifeOf(Errand errand) {
        return witness.of(errand.id()).getFirst();
    }

    private void count(String what, int more) {
        counts.merge(what, more, Integer::sum);
    }

    Set<String> runsWithEvents() {
        return events.keySet();
    }

    Map<String, Integer> counts() {
        return counts;
    }
}
