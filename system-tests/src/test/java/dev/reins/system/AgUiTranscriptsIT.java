package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventJson;
import dev.reins.harnesses.events.Translator;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.StockClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the real agents printed, translated and given to the stock AG-UI client. */
class AgUiTranscriptsIT {
    private static final Path TRANSCRIPTS = Reins.ROOT.resolve("harnesses/src/test/resources/transcripts");

    @Test
    void theStockClientAcceptsEveryTranscriptWholeOrCutShort() throws Exception {
        Map<String, String> streams = new LinkedHashMap<>();
        try (Stream<Path> files = Files.walk(TRANSCRIPTS)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".ndjson"))
                    .sorted()
                    .toList()) {
                Path name = TRANSCRIPTS.relativize(file);
                String harness = file.getFileName().toString().startsWith("acp-")
                        ? "acp"
                        : name.getName(0).toString();
                List<String> lines = stdout(file);
                streams.put(name.toString(), stream(harness, lines, "succeeded"));
                streams.put(name + ", cut short", stream(harness, lines.subList(0, lines.size() / 2), "cancelled"));
            }
        }
        Iterator<JsonNode> reports = StockClient.run(streams.values().stream()
                        .map(stream -> Map.of("stream", stream))
                        .toList())
                .iterator();

        assertThat(streams).isNotEmpty();
        streams.forEach((name, stream) -> {
            JsonNode report = reports.next();
            assertThat(report.path("complaints")).as(name).isEmpty();
            assertThat(report.path("events"))
                    .as(name)
                    .containsExactlyElementsOf(Events.parse(stream).all());
            if (name.endsWith("success.ndjson") || name.endsWith("acp-exchange.ndjson")) {
                assertThat(report.path("messages").findValuesAsText("role"))
                        .as(name)
                        .contains("assistant", "tool");
            }
        });
    }

    @Test
    void aStreamThatTheClientDislikesIsNoticed() throws Exception {
        String good = stream("codex", List.of(), "succeeded");
        String unknownField = good.replace("\"protocolVersion\"", "\"version\"");
        String noStart = good.substring(good.indexOf("\n\n"));

        assertThat(StockClient.run(List.of(Map.of("stream", unknownField), Map.of("stream", noStart))))
                .hasSize(2)
                .allSatisfy(report -> assertThat(report.path("complaints")).isNotEmpty());
    }

    /** A recorded conversation wraps each line in a note of who said it. */
    private static List<String> stdout(Path transcript) throws IOException {
        return Files.readAllLines(transcript).stream()
                .filter(line -> !line.startsWith("{\"dir\":\"client\""))
                .map(line -> line.startsWith("{\"dir\":")
                        ? Api.parse(line).path("message").toString()
                        : line)
                .toList();
    }

    private static String stream(String harness, List<String> lines, String status) {
        Run run = Json.read("""
                {"runId": "r", "status": "%s", "harness": "%s", "createdAt": 1, "finishedAt": 2, "lastSeq": %d}
                """.formatted(status, harness, lines.size() + 1).getBytes(UTF_8), Run.class);
        var translator = new Translator(run.runId(), harness);
        assertThat(translator.readsLines()).as("%s is a harness", harness).isTrue();
        List<Event> events = new ArrayList<>(List.of(Translator.started(run, Event.Names.of(run))));
        for (int i = 0; i < lines.size(); i++) {
            events.addAll(translator.accept(
                    new Entry(1, i + 1, 1000, Entry.STDOUT, lines.get(i).getBytes(UTF_8), false, false, 0, 0)));
        }
        events.addAll(translator.finish(run, Event.Names.of(run)));
        return events.stream()
                .map(event -> "data: " + new String(new EventJson().bytes(event), UTF_8) + "\n\n")
                .collect(Collectors.joining());
    }
}
