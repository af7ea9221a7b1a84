package dev.reins.harnesses;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import java.time.Duration;

/** Hooks in the JSON form that Claude Code defined and Grok reads too. */
public final class HookSettings {
    /** A hook that times out lets its command run, so this is far beyond the gate's own deadline. */
    private static final long TIMEOUT_SECONDS = Duration.ofDays(20).toSeconds();

    private HookSettings() {}

    /** Runs the gate before every tool, since the shell is not the only one that takes a command. */
    public static ObjectNode gatedBy(String gate) {
        ObjectNode settings = Json.object();
        settings.putObject("hooks")
                .putArray("PreToolUse")
                .addObject()
                .put("matcher", ".*")
                .putArray("hooks")
                .addObject()
                .put("type", "command")
                .put("command", gate)
                .put("timeout", TIMEOUT_SECONDS);
        return settings;
    }
}
