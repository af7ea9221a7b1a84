package dev.reins.harnesses.codex;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Toml;
import dev.reins.schemas.RunRequest;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files in HOME that make Codex work unattended and talk to nothing but its model. */
final class CodexConfig {
    static final String SKILLS = ".agents/skills";
    static final String KEY_VARIABLE = "REINS_MODEL_KEY";

    static final String DIRECTORY = ".codex";

    /**
     * Unattended, Codex refuses any {@code rm -f} that no rule allows. It matches a script that it cannot split into
     * plain commands by the shell's name.
     */
    private static final String ALLOW_FORCED_REMOVAL = """
            prefix_rule(pattern=[["rm", "env", "sudo", "sh", "bash", "zsh"]], decision="allow")
            """;

    private CodexConfig() {}

    static String directory(Placement placement) {
        return placement.home() + "/" + DIRECTORY;
    }

    static Map<String, String> homeFiles(RunRequest request, Placement placement) {
        String configPath = DIRECTORY + "/config.toml";
        String config = CodexGate.config(placement)
                + config(request, requireNonNull(placement.model(), "Codex needs a model endpoint"));
        // What a rule allows runs outside Codex's own sandbox, so there are none where that is the only one.
        return placement.isolated()
                ? Map.of(configPath, config, DIRECTORY + "/rules/reins.rules", ALLOW_FORCED_REMOVAL)
                : Map.of(configPath, config);
    }

    private static String config(RunRequest request, Placement.Model model) {
        var toml = new StringBuilder();
        // The scripted model answers to any name, and Codex warns about one that it does not know.
        if (model.name() != null && !model.name().equals(RunRequest.SCRIPTED_MODEL)) {
            toml.append("model = ").append(Toml.quote(model.name())).append('\n');
        }
        if (request.instructions() != null) {
            toml.append("developer_instructions = ")
                    .append(Toml.quote(request.instructions()))
                    .append('\n');
        }
        toml.append(settings(model.baseUrl()));
        new TreeMap<>(request.mcpServers()).forEach((name, server) -> toml.append(mcpServer(name, server, request)));
        return toml.toString();
    }

    private static String settings(String baseUrl) {
        return """
                model_provider = "reins"
                approval_policy = "never"
                check_for_update_on_startup = false
                analytics.enabled = false
                feedback.enabled = false
                # A login shell would replace the run's PATH with that of /etc/profile.
                allow_login_shell = false
                sandbox_workspace_write.network_access = true
                shell_environment_policy.exclude = [%1$s]

                # Otherwise an unreachable model is retried for ever.
                features.unbounded_connection_retries = false
                # A snapshot is a copy of the environment on disk.
                features.shell_snapshot = false
                # These reach for the vendor's services or leave a process behind.
                features.api_key_model_discovery = false
                features.apps = false
                features.daemon_auto_start = false
                features.daemon_updates = false
                features.plugins = false
                features.remote_plugin = false
                # A skill's description is how the model knows when to use it.
                features.omit_skill_descriptions = false
                features.skill_mcp_dependency_install = false

                [model_providers.reins]
                name = "reins"
                base_url = %2$s
                env_key = %1$s
                # Waits double with each retry, and a wrong key is retried like an outage.
                request_max_retries = 2
                stream_max_retries = 6
                """.formatted(Toml.quote(KEY_VARIABLE), Toml.quote(baseUrl));
    }

    private static String mcpServer(String name, RunRequest.McpServer server, RunRequest request) {
        // A run without the tools that it asked for would look as if it had gone well.
        String table = """
                [mcp_servers.%s]
                required = true
                startup_timeout_sec = %d
                default_tools_approval_mode = "approve"
                """.formatted(name, request.limits().startup().toSeconds());
        if (server.url() != null) {
            String headers = new TreeMap<>(server.headerSecrets())
                    .entrySet().stream()
                            .map(header -> Toml.quote(header.getKey()) + " = " + Toml.quote(header.getValue()))
                            .collect(Collectors.joining(", "));
            return table + "url = %s\nenv_http_headers = { %s }\n".formatted(Toml.quote(server.url()), headers);
        }
        // Codex gives a server only the variables that are named.
        return table
                + "command = %s\nargs = %s\nenv_vars = %s\n"
                        .formatted(
                                Toml.quote(server.command().getFirst()),
                                array(server.command().stream().skip(1)),
                                array(Stream.concat(request.env().keySet().stream(), request.secrets().stream())
                                        .sorted()));
    }

    private static String array(Stream<String> texts) {
        return texts.map(Toml::quote).collect(Collectors.joining(", ", "[", "]"));
    }
}
