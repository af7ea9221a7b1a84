package dev.reins.harnesses.codex;

import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Toml;
import dev.reins.harnesses.policy.Gate;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Makes Codex run the policy's gate before each command, whatever the repository's own settings say. */
final class CodexGate {
    /** Codex skips a hook in HOME that no person has reviewed, and says nothing. */
    static final String TRUST_FLAG = "--dangerously-bypass-hook-trust";

    /** Keystrokes sent to a terminal pass no hook. A command with no terminal has no stdin to send them to. */
    private static final String SETTINGS = """
            features.hooks = true
            features.unified_exec_tty = false
            """;

    private CodexGate() {}

    /** Requirements, which no other settings override. */
    static Map<String, String> etcFiles(Placement placement) {
        return placement.gate() == null || !placement.isolated()
                ? Map.of()
                : Map.of("codex/requirements.toml", SETTINGS + hook(placement.gate()));
    }

    /** Where /etc is not ours. This holds because {@code codex exec} reads no settings from the workspace. */
    static boolean isInHome(Placement placement) {
        return placement.gate() != null && !placement.isolated();
    }

    /** Top-level keys for {@code config.toml}. */
    static String config(Placement placement) {
        if (placement.gate() == null) {
            return "";
        }
        // Otherwise a script that waits for an approval returns to the model, which may end its turn.
        String patience = "features.code_mode.default_exec_yield_time_ms = %d\n"
                .formatted(TimeUnit.SECONDS.toMillis(Gate.HOOK_TIMEOUT_SECONDS));
        return isInHome(placement) ? patience + SETTINGS + hook(placement.gate()) : patience;
    }

    private static String hook(String gate) {
        return """
                hooks.PreToolUse = [{ matcher = "Bash", hooks = [{ type = "command", command = %s, timeout = %d }] }]
                """.formatted(Toml.quote(gate), Gate.HOOK_TIMEOUT_SECONDS);
    }
}
