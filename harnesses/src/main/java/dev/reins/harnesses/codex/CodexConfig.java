package dev.reins.harnesses.codex;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Placement;
import dev.reins.schemas.RunRequest;
import java.util.HexFormat;
import java.util.Map;

/** The files in HOME that make Codex work unattended and talk to nothing but its model. */
final class CodexConfig {
    static final String DIRECTORY = ".codex";
    static final String KEY_VARIABLE = "REINS_MODEL_KEY";

    /**
     * Unattended, Codex refuses any {@code rm -f} that no rule allows. It matches a script that it cannot split into
     * plain commands by the shell's name.
     */
    private static final String ALLOW_FORCED_REMOVAL = """
            prefix_rule(pattern=[["rm", "env", "sudo", "sh", "bash", "zsh"]], decision="allow")
            """;

    private CodexConfig() {}

    static Map<String, String> homeFiles(RunRequest request, Placement placement) {
        String configPath = DIRECTORY + "/config.toml";
        String config = config(request, requireNonNull(placement.model(), "Codex needs a model endpoint"));
        // What a rule allows runs outside Codex's own sandbox, so there are none where that is the only one.
        return placement.isolated()
                ? Map.of(configPath, config, DIRECTORY + "/rules/reins.rules", ALLOW_FORCED_REMOVAL)
                : Map.of(configPath, config);
    }

    private static String config(RunRequest request, Placement.Model model) {
        var toml = new StringBuilder();
        // The scripted model answers to any name, and Codex warns about one that it does not know.
        if (model.name() != null && !model.name().equals(RunRequest.SCRIPTED_MODEL)) {
            toml.append("model = ").append(quote(model.name())).append('\n');
        }
        if (request.instructions() != null) {
            toml.append("developer_instructions = ")
                    .append(quote(request.instructions()))
                    .append('\n');
        }
        return toml + settings(model.baseUrl());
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

                [features]
                # Otherwise an unreachable model is retried for ever.
                unbounded_connection_retries = false
                # A snapshot is a copy of the environment on disk.
                shell_snapshot = false
                # These reach for the vendor's services or leave a process behind.
                api_key_model_discovery = false
                apps = false
                daemon_auto_start = false
                daemon_updates = false
                plugins = false
                remote_plugin = false

                [model_providers.reins]
                name = "reins"
                base_url = %2$s
                env_key = %1$s
                # Waits double with each retry, and a wrong key is retried like an outage.
                request_max_retries = 2
                stream_max_retries = 6
                """.formatted(quote(KEY_VARIABLE), quote(baseUrl));
    }

    /** A TOML basic string. Unlike JSON's, it may hold neither a raw DEL nor half a surrogate pair. */
    private static String quote(String text) {
        var quoted = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            if (point == '"' || point == '\\') {
                quoted.append('\\').appendCodePoint(point);
            } else if (Character.isISOControl(point)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits((char) point));
            } else {
                quoted.appendCodePoint(Character.getType(point) == Character.SURROGATE ? 0xFFFD : point);
            }
        });
        return quoted.append('"').toString();
    }
}
