package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.util.Map;

/** Anthropic's Messages API. */
final class MessagesFormat implements WireFormat {
    @Override
    public String path() {
        return "/messages";
    }

    @Override
    public Conversation read(JsonNode request) {
        var conversation = new Conversation();
        for (JsonNode tool : request.path("tools")) {
            conversation.offer(new Conversation.Tool(tool.path("name").asText(), tool.path("input_schema"), null));
        }
        for (JsonNode message : request.path("messages")) {
            if (message.path("role").asText().equals("user")) {
                readContent(conversation, message.path("content"));
            }
        }
        return conversation;
    }

    private static void readContent(Conversation conversation, JsonNode content) {
        if (content.isTextual()) {
            conversation.userSaid(content);
        }
        for (JsonNode block : content) {
            if (block.path("type").asText().equals("tool_result")) {
                conversation.toolSaid(block.path("content"));
            } else {
                conversation.userSaid(block.path("text"));
            }
        }
    }

    @Override
    public ObjectNode whole(Reply reply, String model) {
        ObjectNode message = emptyMessage(model).setAll(stop(reply));
        message.withArrayProperty("content").add(block(reply));
        return message.set("usage", usage(Reply.OUTPUT_TOKENS));
    }

    @Override
    public void stream(Reply reply, String model, EventStream events) throws IOException, InterruptedException {
        events.send(typed("message_start").set("message", emptyMessage(model)));
        switch (reply) {
            case Reply.Say say -> {
                events.send(blockEvent("start").set("content_block", block(say).put("text", "")));
                events.sendDeltas(
                        say,
                        text -> blockEvent("delta")
                                .set("delta", typed("text_delta").put("text", text)));
            }
            case Reply.Call call -> {
                events.send(blockEvent("start").set("content_block", block(call).set("input", Json.object())));
                events.send(blockEvent("delta")
                        .set("delta", typed("input_json_delta").put("partial_json", Json.text(call.input()))));
            }
        }
        events.send(blockEvent("stop"));
        events.send(typed("message_delta").setAll(Map.of("delta", stop(reply), "usage", usage(Reply.OUTPUT_TOKENS))));
        events.send(typed("message_stop"));
    }

    private static ObjectNode emptyMessage(String model) {
        ObjectNode message = typed("message")
                .put("id", WireFormat.newId("msg_"))
                .put("role", "assistant")
                .put("model", model)
                .putNull("stop_reason")
                .putNull("stop_sequence");
        message.putArray("content");
        return message.set("usage", usage(0));
    }

    private static ObjectNode block(Reply reply) {
        return switch (reply) {
            case Reply.Say say -> typed("text").put("text", say.text());
            case Reply.Call call ->
                typed("tool_use")
                        .put("id", WireFormat.newId("toolu_"))
                        .put("name", call.tool().name())
                        .set("input", call.input());
        };
    }

    private static ObjectNode stop(Reply reply) {
        return Json.object()
                .put("stop_reason", reply instanceof Reply.Call ? "tool_use" : "end_turn")
                .putNull("stop_sequence");
    }

    private static ObjectNode usage(int outputTokens) {
        return Json.object().put("input_tokens", Reply.INPUT_TOKENS).put("output_tokens", outputTokens);
    }

    private static ObjectNode blockEvent(String phase) {
        return typed("content_block_" + phase).put("index", 0);
    }

    private static ObjectNode typed(String type) {
        return Json.object().put("type", type);
    }
}
