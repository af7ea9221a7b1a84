package dev.reins.harnesses.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Signal.ToolOutcome;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Usage;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the lines of Claude Code's {@code stream-json} mean. */
final class ClaudeEvents {
    private ClaudeEvents() {}

    static List<Signal> read(Harness claude, JsonNode line) {
        Stream<JsonNode> blocks = line.at("/message/content").valueStream();
        return switch (text(line, "type")) {
            case "system" -> system(line);
            case "assistant" -> blocks.flatMap(block -> said(line, block)).toList();
            case "user" ->
                blocks.filter(block -> text(block, "type").equals("tool_result"))
                        .map(block -> toolEnded(line, block))
                        .toList();
            case "result" ->
                Stream.concat(
                                spent(line),
                                Stream.of(new Signal.Ended(
                                        error(claude, line), line.path("result").textValue())))
                        .toList();
            default -> List.of();
        };
    }

    private static List<Signal> system(JsonNode line) {
        return switch (text(line, "subtype")) {
            case "init" ->
                Stream.concat(
                                Stream.of(new Signal.Started(
                                        line.path("session_id").textValue())),
                                failedServers(line))
                        .toList();
            case "api_retry" ->
                List.of(new Signal.Warning("A model call failed (%s) and is tried again."
                        .formatted(line.path("error_status").asText("no answer"))));
            // A task outlives the call that started it, and often the first result, so it is a call of its own.
            case "task_started" ->
                List.of(new Signal.ToolStarted(
                        text(line, "task_id"), "task", Json.object().put("description", text(line, "description"))));
            case "task_notification" ->
                List.of(new Signal.ToolEnded(
                        text(line, "task_id"),
                        text(line, "summary"),
                        text(line, "status").equals("completed") ? ToolOutcome.SUCCEEDED : ToolOutcome.FAILED));
            default -> List.of();
        };
    }

    private static Stream<Signal> failedServers(JsonNode init) {
        return init.path("mcp_servers")
                .valueStream()
                .filter(server -> List.of("failed", "needs-auth").contains(text(server, "status")))
                .map(server -> new Signal.Warning("The MCP server %s did not connect (%s), so its tools are missing."
                        .formatted(text(server, "name"), text(server, "status"))));
    }

    private static Stream<Signal> said(JsonNode line, JsonNode block) {
        // Neither a subagent's words nor an API error dressed as a message are the agent's answer.
        boolean own = !line.hasNonNull("parent_tool_use_id") && !line.hasNonNull("error");
        return Stream.ofNullable(
                switch (text(block, "type")) {
                    case "text" -> own ? new Signal.Message(text(block, "text"), false) : null;
                    case "thinking" -> own ? new Signal.Reasoning(text(block, "thinking"), false) : null;
                    case "tool_use" -> toolStarted(block);
                    default -> null;
                });
    }

    private static Signal toolStarted(JsonNode block) {
        JsonNode input = block.hasNonNull("input") ? block.path("input") : Json.object();
        return text(block, "name").equals("Bash")
                ? new Signal.ToolStarted(
                        text(block, "id"), "shell", Json.object().put("command", text(input, "command")))
                : new Signal.ToolStarted(text(block, "id"), text(block, "name"), input);
    }

    private static Signal toolEnded(JsonNode line, JsonNode block) {
        String id = text(block, "tool_use_id");
        JsonNode content = block.path("content");
        String output = content.isArray()
                ? content.valueStream()
                        .map(part -> part.path("text").asText("[" + text(part, "type") + "]"))
                        .collect(Collectors.joining("\n"))
                : content.asText("");
        if (!block.path("is_error").asBoolean()) {
            return new Signal.ToolEnded(id, output, ToolOutcome.SUCCEEDED);
        }
        boolean refused = line.path("tool_result_meta")
                .valueStream()
                .anyMatch(meta -> text(meta, "id").equals(id)
                        && meta.at("/permission_decision/decision").asText().equals("reject"));
        return new Signal.ToolEnded(id, output, refused ? ToolOutcome.REFUSED : ToolOutcome.FAILED);
    }

    /** A failed model call has the subtype {@code success} too. */
    private static @Nullable RunError error(Harness claude, JsonNode result) {
        String subtype = result.path("subtype").asText("success");
        if (!result.path("is_error").asBoolean() && subtype.equals("success")) {
            return null;
        }
        String cause = Stream.concat(
                        Stream.of(result.path("result")), result.path("errors").valueStream())
                .map(part -> part.asText(""))
                .filter(part -> !part.isBlank())
                .collect(Collectors.joining("\n"));
        if (subtype.equals("error_max_structured_output_retries")) {
            return ErrorCode.EXPECTATION_FAILED.error("The answer does not meet expect.schema:\n" + cause);
        }
        return result.hasNonNull("api_error_status")
                ? ModelFailure.of(claude, cause, result.path("api_error_status").asInt())
                : ModelFailure.of(claude, cause.isEmpty() ? subtype : cause);
    }

    /** The result's own {@code usage} leaves out subagents. */
    private static Stream<Signal> spent(JsonNode result) {
        // The totals in modelUsage would include the earlier runs of a resumed session.
        boolean additional = result.has("model_usage_since_last_result");
        JsonNode models = result.path(additional ? "model_usage_since_last_result" : "modelUsage");
        if (models.isEmpty()) {
            return Stream.empty();
        }
        // It puts a price even on a model that it does not know.
        boolean priced =
                models.valueStream().noneMatch(model -> text(model, "costBasis").equals("unknown"));
        return Stream.of(new Signal.Spent(
                new Usage(
                        tokens(models, "inputTokens")
                                + tokens(models, "cacheReadInputTokens")
                                + tokens(models, "cacheCreationInputTokens"),
                        tokens(models, "outputTokens"),
                        priced
                                ? models.valueStream()
                                        .mapToDouble(
                                                model -> model.path("costUSD").asDouble())
                                        .sum()
                                : null),
                additional));
    }

    private static long tokens(JsonNode models, String field) {
        return models.valueStream()
                .mapToLong(model -> model.path(field).asLong())
                .sum();
    }

    private static String text(JsonNode node, String field) {
        return node.path(field).asText("");
    }
}
