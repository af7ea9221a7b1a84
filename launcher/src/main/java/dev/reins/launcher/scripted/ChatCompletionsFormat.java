package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** OpenAI's Chat Completions API. */
final class ChatCompletionsFormat implements WireFormat {
    @Override
    public String path() {
        return "/chat/completions";
    }

    @Override
    public Conversation read(JsonNode request) {
        var conversation = new Conversation();
        for (JsonNode tool : request.path("tools")) {
            JsonNode function = tool.path("function");
            conversation.offer(
                    new Conversation.Tool(function.path("name").asText(), function.path("parameters"), null));
        }
        for (JsonNode message : request.path("messages")) {
            switch (message.path("role").asText()) {
                case "user" -> conversation.userSaid(message.path("content"));
                case "tool" -> conversation.toolSaid(message.path("content"));
                default -> {}
            }
        }
        return conversation;
    }

    @Override
    public ObjectNode whole(Reply reply, String model) {
        return finished(withChoice(header("chat.completion", model), "message", message(reply)), reply);
    }

    @Override
    public void stream(Reply reply, String model, EventStream events) throws IOException, InterruptedException {
        ObjectNode header = header("chat.completion.chunk", model);
        switch (reply) {
            case Reply.Say say -> events.sendDeltas(say, delta -> withChoice(header, "delta", assistant(delta)));
            case Reply.Call call -> events.send(withChoice(header, "delta", message(call)));
        }
        events.send(finished(withChoice(header, "delta", Json.object()), reply));
        events.sendData("[DONE]");
    }

    private static ObjectNode header(String kind, String model) {
        return Json.object()
                .put("id", WireFormat.newId("chatcmpl-"))
                .put("object", kind)
                .put("created", Instant.now().getEpochSecond())
                .put("model", model);
    }

    private static ObjectNode withChoice(ObjectNode header, String field, ObjectNode message) {
        ObjectNode completion = header.deepCopy();
        completion
                .putArray("choices")
                .addObject()
                .put("index", 0)
                .putNull("finish_reason")
                .set(field, message);
        return completion;
    }

    private static ObjectNode finished(ObjectNode completion, Reply reply) {
        completion.withObject("/choices/0").put("finish_reason", reply instanceof Reply.Call ? "tool_calls" : "stop");
        completion
                .putObject("usage")
                .put("prompt_tokens", Reply.INPUT_TOKENS)
                .put("completion_tokens", Reply.OUTPUT_TOKENS)
                .put("total_tokens", Reply.INPUT_TOKENS + Reply.OUTPUT_TOKENS);
        return completion;
    }

    private static ObjectNode message(Reply reply) {
        return switch (reply) {
            case Reply.Say say -> assistant(say.text());
            case Reply.Call call -> {
                ObjectNode message = assistant(null);
                message.putArray("tool_calls")
                        .addObject()
                        .put("index", 0)
                        .put("id", WireFormat.newId("call_"))
                        .put("type", "function")
                        .putObject("function")
                        .put("name", call.tool().name())
                        .put("arguments", Json.text(call.input()));
                yield message;
            }
        };
    }

    private static ObjectNode assistant(@Nullable String content) {
        return Json.object().put("role", "assistant").put("content", content);
    }
}
