package dev.reins.harnesses.claude;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.HookSettings;
import dev.reins.harnesses.McpSettings;
import dev.reins.harnesses.Placement;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The files, variables and flags that make Claude Code work unattended and talk to nothing but its model. */
record ClaudeConfig(RunRequest request, Placement placement) {
    static final String DIRECTORY = ".claude";
    static final String KEY_VARIABLE = "ANTHROPIC_API_KEY";

    private static final String SETTINGS = DIRECTORY + "/reins-settings.json";
    private static final String MCP_SERVERS = DIRECTORY + "/reins-mcp.json";
    private static final String INSTRUCTIONS = DIRECTORY + "/reins-instructions.md";
    private static final String SHELL_PRELUDE = DIRECTORY + "/reins-env.sh";

    List<String> flags() {
        // With the repository's settings off, its CLAUDE.md is read only as that of an added directory.
        var flags = new ArrayList<>(List.of("--add-dir", placement.workspace(), "--settings", inHome(SETTINGS)));
        if (!request.mcpServers().isEmpty()) {
            flags.addAll(List.of("--mcp-config", inHome(MCP_SERVERS)));
        }
        if (request.instructions() != null) {
            flags.addAll(List.of("--append-system-prompt-file", inHome(INSTRUCTIONS)));
        }
        return flags;
    }

    Map<String, String> env() {
        var env = new HashMap<String, String>();
        env.put(
                "ANTHROPIC_BASE_URL",
                unversioned(requireNonNull(placement.model()).baseUrl()));
        env.put("CLAUDE_CONFIG_DIR", inHome(DIRECTORY));
        env.put("CLAUDE_ENV_FILE", inHome(SHELL_PRELUDE));
        env.put("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
        env.put("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        // Waits double with each retry, and a wrong key is retried like an outage.
        env.put("CLAUDE_CODE_MAX_RETRIES", "5");
        // Otherwise it refuses to run unattended as root.
        env.put("IS_SANDBOX", "1");
        // Loading tools on demand needs a feature that other endpoints lack.
        if (!usesVendor()) {
            env.put("ENABLE_TOOL_SEARCH", "false");
        }
        String model = requireNonNull(placement.model()).name();
        if (model != null) {
            env.put("ANTHROPIC_MODEL", model);
            if (!usesVendor()) {
                // Subagents and chores ask for these, which another endpoint may not have.
                Stream.of("HAIKU", "SONNET", "OPUS")
                        .forEach(tier -> env.put("ANTHROPIC_DEFAULT_%s_MODEL".formatted(tier), model));
            }
        }
        return env;
    }

    Map<String, String> homeFiles() {
        var files = new HashMap<>(McpSettings.scripts(request, KEY_VARIABLE));
        files.put(SETTINGS, Json.text(settings()));
        files.put(SHELL_PRELUDE, "unset " + KEY_VARIABLE + "\n");
        files.put(DIRECTORY + "/CLAUDE.md", "@" + placement.workspace().replace(" ", "\\ ") + "/AGENTS.md\n");
        if (!request.mcpServers().isEmpty()) {
            files.put(MCP_SERVERS, Json.text(Map.of("mcpServers", McpSettings.servers(request, placement.home()))));
        }
        if (request.instructions() != null) {
            files.put(INSTRUCTIONS, request.instructions());
        }
        return files;
    }

    private ObjectNode settings() {
        ObjectNode settings = placement.gate() == null ? Json.object() : HookSettings.gatedBy(placement.gate());
        // The preflight asks the vendor about each host that the agent fetches from.
        return settings.put("disableAllHooks", false).put("skipWebFetchPreflight", !usesVendor());
    }

    /** Claude Code adds the version itself. */
    private static String unversioned(String baseUrl) {
        return baseUrl.replaceFirst("(/v1)?/?$", "");
    }

    private boolean usesVendor() {
        return unversioned(requireNonNull(placement.model()).servedBy()).equals(ClaudeCode.ANTHROPIC.baseUrl());
    }

    private String inHome(String path) {
        return placement.home() + "/" + path;
    }
}
