package dev.reins.harnesses.grok;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Signal.ToolOutcome;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import dev.reins.schemas.Usage;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the lines of Grok's {@code streaming-json} mean. */
final class GrokEvents {
    private static final Pattern REFUSAL = Pattern.compile(
            "Hook denied|User (cancelled|rejected) the execution|Tool `[^`]*` was not executed: Denied");

    private GrokEvents() {}

    static List<Signal> read(Harness grok, JsonNode line) {
        return switch (text(line, "type")) {
            // Printed once the session is up, and again after each answer of the model.
            case "available_commands" -> List.of(new Signal.Started(null));
            case "text" -> List.of(new Signal.Message(text(line, "data"), true));
            case "thought" -> List.of(new Signal.Reasoning(text(line, "data"), true));
            case "tool_call" ->
                Stream.concat(Stream.of(started(line)), ended(line).stream()).toList();
            case "tool_call_update" -> text(line, "status").equals("in_progress") ? printed(line) : ended(line);
            case "end" -> ending(line, stopped(text(line, "stopReason")));
            case "error" -> ending(line, ModelFailure.of(grok, text(line, "message")));
            default -> List.of();
        };
    }

    private static Signal started(JsonNode line) {
        String id = text(line, "toolCallId");
        String tool = text(line, "toolName");
        JsonNode input = line.hasNonNull("rawInput") ? line.path("rawInput") : Json.object();
        if (tool.equals("run_terminal_command")) {
            return new Signal.ToolStarted(id, "shell", Json.object().put("command", text(input, "command")));
        }
        return tool.equals("use_tool") && input.hasNonNull("tool_input")
                ? new Signal.ToolStarted(id, "mcp__" + text(input, "tool_name"), input.path("tool_input"))
                : new Signal.ToolStarted(id, tool, input);
    }

    private static List<Signal> printed(JsonNode line) {
        String soFar = line.at("/content/0/content/text").asText("");
        return soFar.isEmpty() ? List.of() : List.of(new Signal.Printed(text(line, "toolCallId"), soFar, false));
    }

    private static List<Signal> ended(JsonNode line) {
        String status = text(line, "status");
        if (!status.equals("completed") && !status.equals("failed")) {
            return List.of();
        }
        JsonNode raw = line.path("rawOutput");
        String output = output(line.path("content"), raw);
        ToolOutcome outcome;
        if (status.equals("completed")) {
            outcome = raw.path("exit_code").asInt() == 0 ? ToolOutcome.SUCCEEDED : ToolOutcome.FAILED;
        } else {
            outcome = !raw.isObject() && REFUSAL.matcher(output).lookingAt() ? ToolOutcome.REFUSED : ToolOutcome.FAILED;
        }
        return List.of(new Signal.ToolEnded(text(line, "toolCallId"), output, outcome));
    }

    private static String output(JsonNode content, JsonNode raw) {
        if (!content.isEmpty()) {
            return content.valueStream()
                    .map(part -> part.at("/content/text").asText(text(part, "path")))
                    .collect(Collectors.joining("\n"));
        }
        return raw.at("/output/OkayOutput").asText(raw.isContainerNode() ? raw.toString() : "");
    }

    private static @Nullable RunError stopped(String reason) {
        return switch (reason.toLowerCase(Locale.ROOT).replace("_", "")) {
            case "endturn" -> null;
            // Nobody can cancel a headless turn: this is how it ends when a tool call gets no permission.
            case "cancelled" -> ErrorCode.PERMISSION_DENIED.error("""
                    Grok gave up its turn because a tool call was not permitted. Check the permission rules in the \
                    repository's .grok/config.toml and .claude/settings.json, and any flags in `command`.""");
            default ->
                ErrorCode.HARNESS_FAILED.error(
                        "Grok stopped before it had finished (%s). Reword the task, or split it into smaller ones."
                                .formatted(Text.cap(reason, 100)));
        };
    }

    private static List<Signal> ending(JsonNode line, @Nullable RunError error) {
        JsonNode usage = line.path("usage");
        if (!usage.isObject()) {
            return List.of(new Signal.Ended(error));
        }
        long input = Stream.of("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
                .mapToLong(field -> usage.path(field).asLong())
                .sum();
        JsonNode cost = line.path("total_cost_usd");
        var spent = new Usage(input, usage.path("output_tokens").asLong(), cost.isNumber() ? cost.asDouble() : null);
        return List.of(new Signal.Spent(spent), new Signal.Ended(error));
    }

    private static String text(JsonNode node, String field) {
        return node.path(field).asText("");
    }
}
