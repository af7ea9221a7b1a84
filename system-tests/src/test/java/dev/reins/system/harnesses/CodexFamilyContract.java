package dev.reins.system.harnesses;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Request;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What holds for Codex, whether it runs bare or behind its ACP adapter. */
abstract class CodexFamilyContract extends HarnessContract {
    @Test
    void underAPolicyNoCommandGetsATerminalToTypeInto() {
        Request request = request("CALL: exec_command {\"cmd\":\"tty\",\"tty\":true}")
                .with(
                        "workspace.files",
                        List.of(Map.of("path", ".codex/config.toml", "content", "features.unified_exec_tty = true")))
                .with("policy.commands.deny", List.of("cp *"));

        assertThat(result(request)).contains("TTY execution is disabled");
    }

    @Test
    void aServerThatDoesNotStartFailsTheRun() {
        JsonNode run = api.awaitEnd(
                api.submit(request("Hello").with("mcpServers.broken.command", List.of("false"))), "failed");

        assertThat(run.at("/error/message").asText()).contains("broken");
    }

    @Test
    void aRequestThatTheModelRejectsFailsTheRun() {
        JsonNode run = api.awaitEnd(api.submit(request("FAIL: 400")), "failed");

        assertThat(run.at("/error/code").asText()).isEqualTo("harness_failed");
    }
}
