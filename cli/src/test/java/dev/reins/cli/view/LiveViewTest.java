package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.Turn;
import dev.reins.schemas.Changes;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Usage;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class LiveViewTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final ArrayNode entries = Json.MAPPER.createArrayNode();

    private final List<String> warnings = new ArrayList<>();

    private ObjectNode entry(String kind) {
        return entries.addObject()
                .put("seq", entries.size())
                .put("at", START.toString())
                .put("kind", kind);
    }

    private @Nullable Changes changes;
    private String suffix = "";

    private void show(String harness, Terminal.Kind kind, Map<String, String> environment) {
        var run = new Run(
                "r",
                null,
                RunStatus.SUCCEEDED,
                null,
                harness,
                Map.of(),
                START,
                START,
                START.plusSeconds(75),
                1,
                0,
                null,
                new Usage(1200, 34, null),
                null,
                List.of(),
                changes,
                null,
                null,
                List.of(),
                warnings,
                Map.of());
        try (var view = new LiveView(
                new Terminal(out, kind, err, Terminal.Kind.PIPE, environment),
                run,
                command -> "reins " + command + suffix)) {
            view.show(entries);
            view.end(run);
        }
    }

    @Test
    void aProgramsBytesReachAPipeExactlyAndProgressStaysApart() {
        entry("status").put("text", Json.text(StatusChange.to(RunStatus.PREPARING, "Cloning")));
        entry("setup").put("text", "added 3 packages");
        entry("control").put("text", "{}");
        entry("stdout").put("text", "\033[1ma\r");
        entry("stdout").put("base64", "/w==").put("more", true);
        entry("stderr").put("text", "half").put("more", true);
        show("exec", Terminal.Kind.PIPE, Map.of());

        assertThat(out.toString(ISO_8859_1)).isEqualTo("\033[1ma\r\nÿ");
        assertThat(err.toString(UTF_8))
                .isEqualTo("· Cloning\n  added 3 packages\nhalf\nr succeeded in 1m15s (1,200 tokens in, 34 out)\n");
    }

    @Test
    void aProgramCannotControlAScreen() {
        entry("stdout").put("text", "\033[2Jclear\007");
        show("exec", Terminal.Kind.SCREEN, Map.of());

        assertThat(out.toString(UTF_8)).isEqualTo("clear\\u0007\n");
    }

    @Test
    void aToolCallIsShownOnceWithTheStartOfItsOutput() {
        ObjectNode item =
                Json.object().put("id", "1").put("type", "command_execution").put("command", "seq 9");
        entry("stdout").put("text", Json.text(Map.of("type", "item.started", "item", item)));
        item.put("aggregated_output", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
                .put("status", "failed")
                .put("exit_code", 1);
        entry("stdout").put("text", Json.text(Map.of("type", "item.completed", "item", item)));
        show("codex", Terminal.Kind.SCREEN, Map.of("NO_COLOR", "1"));

        assertThat(out.toString(UTF_8).lines())
                .containsExactly(
                        "$ seq 9",
                        "  │ 1",
                        "  │ 2",
                        "  │ 3",
                        "  │ 4",
                        "  │ 5",
                        "  │ 6",
                        "  │ … 3 more lines",
                        "  └ failed");
    }

    @Test
    void reasoningIsDimOnAScreen() {
        entry("stdout")
                .put(
                        "text",
                        Json.text(Map.of("type", "item.completed", "item", Map.of("type", "reasoning", "text", "hm"))));
        show("codex", Terminal.Kind.SCREEN, Map.of());

        assertThat(out.toString(UTF_8)).isEqualTo("\033[2mhm\033[0m\n");
    }

    @Test
    void theEndShowsOnlyWarningsThatWereNotShownBefore() {
        entry("stdout").put("text", Json.text(Map.of("type", "error", "message", "seen")));
        warnings.addAll(List.of("skipped", "seen"));
        show("codex", Terminal.Kind.PIPE, Map.of());

        assertThat(err.toString(UTF_8).lines().filter(line -> line.startsWith("!")))
                .containsExactly("! seen", "! skipped");
    }

    @Test
    void rulingsAreShownWithWhatToTypeAndOurOwnEntriesAreNot() {
        entry("approval").put("text", Json.text(new Ruling("1", "ls", Ruling.Decision.ALLOW, null)));
        entry("approval").put("text", Json.text(new Ruling("2", "sudo ls", Ruling.Decision.DENY, null)));
        var asked = new Ruling("3", "git push", Ruling.Decision.ASK, "ap-1");
        entry("approval").put("text", Json.text(asked));
        entry("approval").put("text", Json.text(asked.answered(true)));
        entry("stdin").put("text", "{}");
        entry("patch").put("text", "diff --git a/a b/a");
        warnings.add(Turn.policyWarning("sudo ls"));
        show("codex", Terminal.Kind.PIPE, Map.of());

        assertThat(out.size()).isZero();
        assertThat(err.toString(UTF_8).lines())
                .containsExactly(
                        "✗ Refused by the policy: sudo ls",
                        "? The agent asks to run: git push",
                        "    reins approve r ap-1",
                        "    reins deny r ap-1",
                        "✓ Approved: git push",
                        "r succeeded in 1m15s (1,200 tokens in, 34 out)");
    }

    @Test
    void aCommandThatAwaitsApprovalIsShownWithNothingLeftOut() {
        entry("approval").put("text", Json.text(new Ruling("1", "echo \033[;rm -r src", Ruling.Decision.ASK, "ap-1")));

        show("codex", Terminal.Kind.PIPE, Map.of());

        assertThat(err.toString(UTF_8)).contains("asks to run: echo \\u001b[;rm -r src\n");
    }

    @Test
    void theClosingLineSuggestsACommandThatReachesTheSameServer() {
        changes = new Changes(1, 2, 0);
        suffix = " --data /d";
        show("exec", Terminal.Kind.PIPE, Map.of());

        assertThat(err.toString(UTF_8)).endsWith("1 file changed (+2 -0); see `reins diff r --data /d`\n");
    }
}
