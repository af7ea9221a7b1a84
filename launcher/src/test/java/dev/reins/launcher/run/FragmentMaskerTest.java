package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.Harnesses;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FragmentMaskerTest {
    private final List<String> journal = new ArrayList<>();

    @Test
    void aSecretIsMaskedAcrossTheChunksOfCommandsThatRunSideBySide() {
        feed("codex-acp", chunk("a", "is hun"), chunk("b", "other"), chunk("a", "ter2-"), chunk("a", "Zq81, see"));

        assertThat(journal)
                .containsExactly(chunk("a", "is ***"), chunk("b", "other"), chunk("a", ""), chunk("a", ", see"));
    }

    @Test
    void aChunkWaitsOnlyWhileItMayBeginASecret() {
        feed("codex-acp", chunk("a", "hunt"), chunk("a", "ing"), chunk("a", "hunt"));

        assertThat(journal).containsExactly(chunk("a", "hunt"), chunk("a", "ing"));
    }

    @Test
    void theOutputSoFarDoesNotShowASecretsBeginning() {
        String line = """
                {"type":"tool_call_update","toolCallId":"a","status":"in_progress",\
                "content":[{"content":{"text":"%s"}}],"rawOutput":{"output":[%s]}}""";
        feed("grok", line.formatted("=hunt", "61,104,117,110,116"));

        assertThat(journal).containsExactly(line.formatted("=***", "61,42,42"));
    }

    private void feed(String harness, String... lines) {
        var masker = new FragmentMasker(
                List.of("hunter2-Zq81"),
                Harnesses.require(harness),
                (piece, _, _) -> journal.add(new String(piece, UTF_8)));
        for (String line : lines) {
            masker.accept(line.getBytes(UTF_8), false, 0);
        }
    }

    private static String chunk(String call, String text) {
        return """
                {"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"tool_call_update",\
                "toolCallId":"%s","_meta":{"terminal_output_delta":{"data":"%s"}}}}}""".formatted(call, text);
    }
}
