package dev.reins.harnesses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnTest {
    private final Harness codex = Harnesses.named("codex").orElseThrow();
    private final Turn turn = new Turn(codex);

    @ParameterizedTest
    @CsvSource({
        "success, 0, , exit: 0",
        "resume, 0, , Hello from the scripted model.",
        "denied-command, 0, , denied by policy",
        "auth-failure, 1, model_auth, 401 Unauthorized",
        "rate-limit, 1, model_unavailable, 429 Too Many Requests",
        "model-unreachable, 143, harness_failed, before it finished",
        "silent-auto-cancel, 0, permission_denied, refused",
        "nested-sandbox-failure, 0, permission_denied, Creating new namespace failed"
    })
    void judgesCodexTranscripts(String name, int exitStatus, String code, String words) throws IOException {
        var reader = new OutputReader(codex);
        try (InputStream transcript = getClass().getResourceAsStream("/transcripts/codex/" + name + ".ndjson")) {
            for (String line : new String(transcript.readAllBytes(), UTF_8).split("\n")) {
                reader.read(line.getBytes(UTF_8), false).forEach(turn::observe);
            }
        }
        Turn.Verdict verdict = turn.verdict(exitStatus);
        if (code == null) {
            assertThat(verdict.error()).isNull();
            assertThat(verdict.result()).contains(words);
            assertThat(verdict.usage().inputTokens()).isPositive();
        } else {
            assertThat(verdict.error().code()).isEqualTo(code);
            assertThat(verdict.error().message()).contains(words);
        }
    }

    @Test
    void retriesThenCompletionIsSuccessWithBoundedDistinctWarnings() {
        for (int i = 0; i < 100; i++) {
            turn.observe(new Signal.Warning(i / 2 + "x".repeat(2000)));
        }
        turn.observe(new Signal.Ended(null));
        assertThat(turn.verdict(0).error()).isNull();
        assertThat(turn.verdict(0).warnings())
                .hasSize(20)
                .doesNotHaveDuplicates()
                .allMatch(it -> it.length() == 1000);
    }

    @Test
    void noFinalEventIsAFailureThatQuotesTheEndOfStderr() {
        turn.stderr(("first" + "x".repeat(100_000)).getBytes(UTF_8));
        turn.stderr("unknown flag".getBytes(UTF_8));

        assertThat(turn.verdict(0).error().message())
                .endsWith("x\nunknown flag")
                .doesNotContain("first");
    }

    @Test
    void afterCompletionASignalIsHarmlessButAFailingStatusIsNot() {
        turn.observe(new Signal.Ended(null));

        assertThat(turn.verdict(137).error()).isNull();
        assertThat(turn.verdict(1).error().code()).isEqualTo("harness_failed");
    }

    @Test
    void aRefusalFailsTheRunUnlessTheAgentWorkedOn() {
        turn.observe(new Signal.ToolEnded("1", "", Signal.ToolOutcome.SUCCEEDED));
        turn.observe(new Signal.ToolEnded("2", "not here", Signal.ToolOutcome.REFUSED));
        turn.observe(new Signal.Ended(null));
        assertThat(turn.verdict(0).error().code()).isEqualTo("permission_denied");
        turn.observe(new Signal.ToolEnded("3", "", Signal.ToolOutcome.SUCCEEDED));
        assertThat(turn.verdict(0).error()).isNull();
        assertThat(turn.verdict(0).warnings()).containsExactly("A tool call was refused: not here");
    }

    @Test
    void theResultIsTheLastMessageJoinedAndCapped() {
        turn.observe(new Signal.Message("early", true));
        turn.observe(new Signal.Reasoning("hm", false));
        turn.observe(new Signal.Message("la", true));
        turn.observe(new Signal.Message("te", true));
        assertThat(turn.verdict(0).result()).isEqualTo("late");
        turn.observe(new Signal.Message("x".repeat(70_000), false));
        assertThat(turn.verdict(0).result()).hasSize(64_000).startsWith("x").endsWith("…");
    }

    @Test
    void execIsJudgedByItsStatus() {
        var exec = new Turn(Harnesses.named("exec").orElseThrow());
        exec.stderr("no such file".getBytes(UTF_8));
        assertThat(exec.verdict(0)).isEqualTo(new Turn.Verdict(null, null, null, List.of()));
        assertThat(exec.verdict(137).error().code()).isEqualTo("harness_failed");
        assertThat(exec.verdict(3).error().message()).contains("status 3", "no such file");
    }
}
