package dev.reins.harnesses.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Signal.ToolOutcome;
import dev.reins.schemas.Json;
import dev.reins.schemas.Usage;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the lines of {@code codex exec --json} mean. */
final class CodexEvents {
    /** All that a command prints when the sandbox that Codex wraps it in cannot start. */
    private static final Pattern SANDBOX_FAILURE = Pattern.compile("bwrap: .*\\R?");

    private CodexEvents() {}

    static List<Signal> read(Harness codex, JsonNode line) {
        JsonNode item = line.path("item");
        return switch (text(line, "type")) {
            case "thread.started" ->
                List.of(new Signal.Started(line.path("thread_id").textValue()));
            case "item.started" -> toolCall(item).<List<Signal>>map(List::of).orElse(List.of());
            case "item.completed" -> completed(item);
            // Whether or not it is fatal: only turn.failed says so.
            case "error" -> List.of(new Signal.Warning(text(line, "message")));
            case "turn.failed" ->
                List.of(new Signal.Ended(ModelFailure.of(codex, text(line.path("error"), "message"))));
            case "turn.completed" -> turnCompleted(line.path("usage"));
            default -> List.of();
        };
    }

    private static List<Signal> turnCompleted(JsonNode usage) {
        if (!usage.isObject()) {
            return List.of(new Signal.Ended(null));
        }
        var spent = new Usage(
                usage.path("input_tokens").asLong(), usage.path("output_tokens").asLong(), null);
        return List.of(new Signal.Spent(spent), new Signal.Ended(null));
    }

    private static List<Signal> completed(JsonNode item) {
        return switch (text(item, "type")) {
            case "agent_message", "plan" -> List.of(new Signal.Message(text(item, "text"), false));
            case "reasoning" -> List.of(new Signal.Reasoning(text(item, "text"), false));
            case "error" ->
                text(item, "message").contains(CodexGate.TRUST_FLAG)
                        ? List.of()
                        : List.of(new Signal.Warning(text(item, "message")));
            // The list closes with the turn. As a call that ran, it would hide a refusal straight before it.
            case "todo_list" -> List.of(new Signal.Reasoning(checklist(item.path("items")), false));
            default ->
                toolCall(item)
                        .map(call ->
                                List.<Signal>of(call, new Signal.ToolEnded(call.id(), output(item), outcome(item))))
                        .orElse(List.of());
        };
    }

    private static Optional<Signal.ToolStarted> toolCall(JsonNode item) {
        String id = text(item, "id");
        return Optional.ofNullable(
                switch (text(item, "type")) {
                    case "command_execution" ->
                        new Signal.ToolStarted(
                                id, "shell", Json.object().put("command", ShellWrapper.strip(text(item, "command"))));
                    case "file_change" -> new Signal.ToolStarted(id, "file_change", only(item, "changes"));
                    case "web_search" -> new Signal.ToolStarted(id, "web_search", only(item, "query", "action"));
                    case "collab_tool_call" ->
                        new Signal.ToolStarted(id, text(item, "tool"), only(item, "prompt", "receiver_thread_ids"));
                    case "mcp_tool_call" ->
                        new Signal.ToolStarted(
                                id,
                                "mcp__%s__%s".formatted(text(item, "server"), text(item, "tool")),
                                item.hasNonNull("arguments") ? item.path("arguments") : Json.object());
                    default -> null;
                });
    }

    private static String output(JsonNode item) {
        return switch (text(item, "type")) {
            case "command_execution" -> text(item, "aggregated_output");
            case "file_change" ->
                lines(item.path("changes"), change -> text(change, "kind") + " " + text(change, "path"));
            case "collab_tool_call" -> lines(item.path("agents_states"), JsonNode::toString);
            case "mcp_tool_call" -> mcpOutput(item);
            default -> "";
        };
    }

    private static String mcpOutput(JsonNode item) {
        if (item.hasNonNull("error")) {
            return text(item.path("error"), "message");
        }
        JsonNode result = item.path("result");
        return result.path("content").isEmpty() && result.hasNonNull("structured_content")
                ? result.path("structured_content").toString()
                : lines(result.path("content"), part -> part.path("text").asText("[" + text(part, "type") + "]"));
    }

    private static ToolOutcome outcome(JsonNode item) {
        return switch (text(item, "status")) {
            case "declined" -> ToolOutcome.REFUSED;
            case "failed" -> neverRan(item) ? ToolOutcome.REFUSED : ToolOutcome.FAILED;
            default -> ToolOutcome.SUCCEEDED;
        };
    }

    private static boolean neverRan(JsonNode item) {
        if (!text(item, "type").equals("command_execution")) {
            return false;
        }
        String output = text(item, "aggregated_output");
        return item.hasNonNull("exit_code")
                ? SANDBOX_FAILURE.matcher(output).matches()
                        && !text(item, "command").contains("bwrap")
                : output.isEmpty();
    }

    private static String checklist(JsonNode steps) {
        return lines(steps, step -> (step.path("completed").asBoolean() ? "[x] " : "[ ] ") + text(step, "text"));
    }

    private static String lines(JsonNode container, Function<JsonNode, String> line) {
        return container.valueStream().map(line).collect(Collectors.joining("\n"));
    }

    private static ObjectNode only(JsonNode item, String... fields) {
        ObjectNode picked = Json.object();
        Stream.of(fields).filter(item::hasNonNull).forEach(field -> picked.set(field, item.get(field)));
        return picked;
    }

    private static String text(JsonNode node, String field) {
        return node.path(field).asText("");
    }
}
