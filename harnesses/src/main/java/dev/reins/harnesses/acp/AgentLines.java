package dev.reins.harnesses.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import dev.reins.schemas.Usage;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the lines of an ACP agent mean. */
public final class AgentLines {
    private static final int AUTHENTICATION_REQUIRED = -32000;

    private AgentLines() {}

    public static List<Signal> read(Harness harness, JsonNode line) {
        if (!line.path("jsonrpc").asText().equals("2.0")) {
            return List.of();
        } else if (line.path("method").isTextual()) {
            return line.has("id") ? List.of(request(line)) : notification(line);
        }
        Optional<Call> call = Call.answeredBy(line);
        // An agent that could not read a request does not know its id either.
        if (line.hasNonNull("error") && (call.isPresent() || line.path("id").isNull())) {
            return List.of(new Signal.Ended(failure(harness, call, line.path("error"))));
        }
        return call.filter(_ -> line.has("result"))
                .map(answered -> switch (answered) {
                    case INITIALIZE -> initialized(line);
                    case NEW_SESSION -> sessionBegun(line);
                    case LOAD_SESSION -> List.<Signal>of(new Signal.Started(null), Call.PROMPT.after(line));
                    case PROMPT -> turnEnded(line.path("result"));
                })
                .orElse(List.of());
    }

    static boolean asksPermission(JsonNode line) {
        return line.path("method").asText().equals("session/request_permission");
    }

    private static Signal request(JsonNode line) {
        return asksPermission(line)
                ? new ToolCall(line.at("/params/toolCall")).asked(line)
                : new Signal.Cue(line, null, false);
    }

    private static List<Signal> notification(JsonNode line) {
        if (!line.path("method").asText().equals("session/update")) {
            return List.of();
        }
        JsonNode update = line.at("/params/update");
        String text = update.at("/content/text").asText("");
        return switch (update.path("sessionUpdate").asText()) {
            case "agent_message_chunk" -> List.of(new Signal.Message(text, true));
            case "agent_thought_chunk" -> List.of(new Signal.Reasoning(text, true));
            case "plan" -> List.of(new Signal.Reasoning(checklist(update.path("entries")), false));
            case "tool_call" -> new ToolCall(update).signals(true);
            case "tool_call_update" -> new ToolCall(update).signals(false);
            default -> List.of();
        };
    }

    private static String checklist(JsonNode entries) {
        return entries.valueStream()
                .map(entry -> (entry.path("status").asText().equals("completed") ? "[x] " : "[ ] ")
                        + entry.path("content").asText())
                .collect(Collectors.joining("\n"));
    }

    private static List<Signal> initialized(JsonNode line) {
        int version = line.at("/result/protocolVersion").asInt();
        return List.of(
                version == Call.PROTOCOL_VERSION
                        ? Call.NEW_SESSION.after(line)
                        : new Signal.Ended(ErrorCode.HARNESS_FAILED.error(
                                "The agent speaks version %d of ACP, and Reins version %d. Use a release of the agent that speaks it too."
                                        .formatted(version, Call.PROTOCOL_VERSION))));
    }

    private static List<Signal> sessionBegun(JsonNode line) {
        String sessionId = line.at("/result/sessionId").textValue();
        return sessionId == null
                ? List.of(new Signal.Ended(ErrorCode.HARNESS_FAILED.error(
                        "The agent answered session/new with no sessionId. Check that `command` starts an ACP agent.")))
                : List.of(new Signal.Started(sessionId), Call.PROMPT.after(line));
    }

    private static List<Signal> turnEnded(JsonNode result) {
        var ended = new Signal.Ended(stopError(result.path("stopReason").asText("none")));
        // The second place is Grok's.
        JsonNode usage = result.hasNonNull("usage") ? result.path("usage") : result.at("/_meta/usage");
        if (!usage.isObject()) {
            return List.of(ended);
        }
        long input = usage.path("inputTokens").asLong();
        long output = usage.path("outputTokens").asLong();
        // Agents differ on whether inputTokens includes those cached. The total tells.
        long cached = usage.path("cachedReadTokens").asLong()
                + usage.path("cachedWriteTokens").asLong();
        boolean apart = usage.path("totalTokens").asLong() >= input + cached + output;
        return List.of(new Signal.Spent(new Usage(apart ? input + cached : input, output, null)), ended);
    }

    private static @Nullable RunError stopError(String reason) {
        return switch (reason.toLowerCase(Locale.ROOT)) {
            case "end_turn" -> null;
            // Reins never sends session/cancel.
            case "cancelled" ->
                ErrorCode.PERMISSION_DENIED.error(
                        "The agent gave up its turn, as agents do when a tool call is refused. See its last call in the journal, and set the agent's own permissions to allow it.");
            default ->
                ErrorCode.HARNESS_FAILED.error(
                        "The agent did not finish its turn: its stopReason is %s. Shorten or reword the task, or raise the agent's own limits."
                                .formatted(Text.cap(reason, 100)));
        };
    }

    private static RunError failure(Harness harness, Optional<Call> call, JsonNode error) {
        JsonNode data = error.path("data");
        String cause = error.path("message").asText("")
                + (error.hasNonNull("data") ? ": " + (data.isTextual() ? data.asText() : data.toString()) : "");
        if (error.path("code").asInt() == AUTHENTICATION_REQUIRED) {
            return ModelFailure.of(harness, cause, HttpURLConnection.HTTP_UNAUTHORIZED);
        } else if (call.equals(Optional.of(Call.PROMPT))) {
            return ModelFailure.of(harness, cause);
        } else if (call.equals(Optional.of(Call.LOAD_SESSION))) {
            return ErrorCode.HARNESS_FAILED.error(
                    "The %s agent could not load the thread's conversation: %s\nTry again with the `command` that began it, or use a new threadId."
                            .formatted(harness.name(), Text.cap(cause, 2000)));
        }
        return ErrorCode.HARNESS_FAILED.error(
                "The %s agent rejected %s: %s\nCheck `command`, `mcpServers` and the agent's stderr in the journal."
                        .formatted(harness.name(), call.map(Call::method).orElse("a message"), Text.cap(cause, 2000)));
    }
}
