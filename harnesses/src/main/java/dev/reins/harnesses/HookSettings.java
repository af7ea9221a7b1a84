package dev.reins.harnesses;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.policy.Gate;
import dev.reins.schemas.Json;

/** Hooks in the JSON form that Claude Code defined and Grok reads too. */
public final class HookSettings {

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
                .put("timeout", Gate.HOOK_TIMEOUT_SECONDS);
        return settings;
    }
}
