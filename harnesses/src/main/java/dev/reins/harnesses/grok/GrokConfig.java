package dev.reins.harnesses.grok;

import static dev.reins.harnesses.Toml.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.HookSettings;
import dev.reins.harnesses.McpSettings;
import dev.reins.harnesses.Placement;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The files in HOME that make Grok work unattended and talk to nothing but its model. */
final class GrokConfig {
    static final String DIRECTORY = ".grok";
    static final String KEY_VARIABLE = "XAI_API_KEY";

    /** The pinned version's own default. An endpoint can be set only for a model that is named. */
    private static final String DEFAULT_MODEL = "grok-4.6";

    private GrokConfig() {}

    static Map<String, String> homeFiles(RunRequest request, Placement placement) {
        var files = new HashMap<>(McpSettings.scripts(request, KEY_VARIABLE));
        files.put(DIRECTORY + "/config.toml", settings(placement) + mcpServers(request, placement));
        if (request.instructions() != null) {
            files.put(DIRECTORY + "/AGENTS.md", request.instructions());
        }
        if (placement.gate() != null) {
            files.put(DIRECTORY + "/hooks/reins.json", Json.text(HookSettings.gatedBy(placement.gate())));
        }
        return files;
    }

    static boolean usesVendor(Placement placement) {
        return requireNonNull(placement.model()).servedBy().equals(Grok.XAI.baseUrl());
    }

    private static String settings(Placement placement) {
        Placement.Model model = requireNonNull(placement.model());
        boolean vendor = usesVendor(placement);
        return """
                cli = { auto_update = false, use_leader = false }
                disable_web_search = %5$s
                endpoints.xai_api_base_url = %2$s
                managed_mcps.enabled = false
                shell_environment_policy.exclude = [%3$s]
                # Hooks that a repository keeps for other agents.
                compat = { claude.hooks = false, cursor.hooks = false }

                [features]
                ask_user_question = false
                # These reach for the vendor's services.
                campaigns = false
                feedback = false
                managed_config = false
                remote_fetch = false
                telemetry = false
                image_gen = %4$s
                video_gen = %4$s
                # These spend tokens on text that only its terminal interface shows.
                session_recap = false
                title_refresh = false
                turn_summary = false

                [models]
                default = %1$s
                # Left unset, these send the prompt and the key to the vendor.
                session_summary = %1$s
                image_description = %1$s
                # Waits double with each retry.
                max_retries = 4
                rate_limit_retry_threshold = 4

                [model.%1$s]
                model = %1$s
                base_url = %2$s
                api_base_url = %2$s
                env_key = %3$s
                """.formatted(
                        quote(requireNonNullElse(model.name(), DEFAULT_MODEL)),
                        quote(model.baseUrl()),
                        quote(KEY_VARIABLE),
                        vendor,
                        !vendor);
    }

    private static String mcpServers(RunRequest request, Placement placement) {
        return McpSettings.servers(request, placement.home())
                .propertyStream()
                .map(server -> member(server) + "\n")
                .collect(Collectors.joining("", "\n[mcp_servers]\n", ""));
    }

    private static String member(Map.Entry<String, JsonNode> member) {
        return quote(member.getKey()) + " = " + value(member.getValue());
    }

    private static String value(JsonNode node) {
        return switch (node.getNodeType()) {
            case OBJECT -> node.propertyStream().map(GrokConfig::member).collect(Collectors.joining(", ", "{", "}"));
            case ARRAY -> node.valueStream().map(GrokConfig::value).collect(Collectors.joining(", ", "[", "]"));
            default -> quote(node.asText());
        };
    }
}
