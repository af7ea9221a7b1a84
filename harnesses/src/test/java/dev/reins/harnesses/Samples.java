package dev.reins.harnesses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Recorded output and small requests, for the tests of each harness. */
public final class Samples {
    private Samples() {}

    /** What the agent's lines of a transcript mean. A two-way transcript wraps each line with its direction. */
    public static List<Signal> signals(Harness harness, String transcript) {
        try (InputStream in = Samples.class.getResourceAsStream("/transcripts/" + transcript + ".ndjson")) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class))
                    .filter(line -> !line.path("dir").asText().equals("client"))
                    .flatMap(line -> harness.read(line.has("dir") ? line.path("message") : line).stream())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The words are in the error's message or, if the code is null, in the result. */
    public static void assertVerdict(
            Harness harness, String transcript, int exitStatus, String code, Long inputTokens, String words) {
        var turn = new Turn(harness);
        signals(harness, transcript).forEach(turn::observe);
        Turn.Verdict verdict = turn.verdict(exitStatus);
        assertThat(verdict.error() == null ? null : verdict.error().code()).isEqualTo(code);
        assertThat(code == null ? verdict.result() : verdict.error().message()).contains(words);
        assertThat(verdict.usage() == null ? null : verdict.usage().inputTokens())
                .isEqualTo(inputTokens);
    }

    public static Launch launch(Harness harness, String request, Placement.Model model) {
        return harness.launch(json(request, RunRequest.class), new Placement("/w", "/h", "/pin", model, true, null));
    }

    public static <T> T json(String singleQuoted, Class<T> type) {
        return Json.read(singleQuoted.replace('\'', '"').getBytes(UTF_8), type);
    }
}
