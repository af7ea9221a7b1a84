package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class RunTablesTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:01:00Z");
    private static final Run RUN = Json.read("""
            {"runId": "nightly-build-1234", "status": "succeeded", "harness": "codex", "createdAt": "2026-01-01T00:00:00Z",
             "labels": {"team": "基盤チーム and a good many words after that"},
             "result": "a\\u001b]0;title\\u0007", "output": {"b": "\\u009b2J\\u202e"},
             "artifacts": [{"path": "c\\u001b[2J\\nd", "size": 1}]}
            """.getBytes(UTF_8), Run.class);

    private static String printed(
            Terminal.Kind kind, Map<String, String> environment, Consumer<Terminal.Channel> print) {
        var out = new ByteArrayOutputStream();
        var terminal = new Terminal(out, kind, new ByteArrayOutputStream(), kind, environment);
        print.accept(terminal.out());
        terminal.flush();
        return out.toString(UTF_8);
    }

    private static String listed(Terminal.Kind kind, int columns) {
        return printed(
                kind,
                Map.of("COLUMNS", String.valueOf(columns), "NO_COLOR", "1"),
                out -> RunTables.list(List.of(RUN), NOW, out));
    }

    @Test
    void aNarrowScreenLosesLabelsThenColumnsButNeverTheId() {
        assertThat(listed(Terminal.Kind.SCREEN, 72)).endsWith("1m0s      team=基盤チ…\n");
        assertThat(listed(Terminal.Kind.SCREEN, 40)).endsWith("nightly-build-1234  succeeded  codex\n");
        assertThat(listed(Terminal.Kind.SCREEN, 10)).endsWith("nightly-build-1234  succeeded\n");
    }

    @Test
    void aPipeGetsEveryColumn() {
        assertThat(listed(Terminal.Kind.PIPE, 10)).endsWith("words after that\n");
    }

    @Test
    void detailsInAPipeHaveNoColourAndNoneOfTheAgentsCodes() {
        assertThat(printed(Terminal.Kind.PIPE, Map.of(), out -> RunTables.details(RUN, NOW, out)))
                .contains("1 B  c d\n", "a\\u001b]0;title\\u0007", "\\u009b2J\\u202e")
                .doesNotContainPattern("[\\p{Cc}&&[^\\n]]");
    }
}
