package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** OpenAI's Responses API. */
final class ResponsesFormat implements WireFormat {
    @Override
    public String path() {
        return "/responses";
    }

    @Override
    public Conversation read(JsonNode request) {
        var conversation = new Conversation();
        offer(conversation, request.path("tools"), null);
        if (request.path("input").isTextual()) {
            conversation.userSaid(request.path("input"));
        }
        for (JsonNode item : request.path("input")) {
            offer(conversation, item.path("tools"), null);
            if (item.path("type").asText().endsWith("_call_output") && item.hasNonNull("call_id")) {
                conversation.toolSaid(item.path("output"));
            } else if (item.path("role").asText().equals("user")) {
                conversation.userSaid(item.path("content"));
            }
        }
        return conversation;
    }

    private static void offer(Conversation conversation, JsonNode tools, @Nullable String namespace) {
        for (JsonNode tool : tools) {
            String name = tool.path("name").asText();
            if (tool.path("type").asText().equals("namespace")) {
                offer(conversation, tool.path("tools"), name);
            } else {
                conversation.offer(new Conversation.Tool(name, tool.path("parameters"), namespace));
            }
        }
    }

    @Override
    public ObjectNode whole(Reply reply, String model) {
        ObjectNode response = Json.object()
                .put("id", WireFormat.newId("resp_"))
                .put("object", "response")
                .put("created_at", Instant.now().getEpochSecond())
                .put("model", model)
                .put("status", "completed");
        response.putArray("output").add(item(reply));
        ObjectNode usage = response.putObject("usage")
                .put("input_tokens", Reply.INPUT_TOKENS)
                .put("output_tokens", Reply.OUTPUT_TOKENS)
                .put("total_tokens", Reply.INPUT_TOKENS + Reply.OUTPUT_TOKENS);
        usage.putObject("input_tokens_details").put("cached_tokens", 0);
        usage.putObject("output_tokens_details").put("reasoning_tokens", 0);
        return response;
    }

    private static ObjectNode item(Reply reply) {
        ObjectNode item = Json.object().put("id", WireFormat.newId("item_")).put("status", "completed");
        switch (reply) {
            case Reply.Say say ->
                item.put("type", "message")
                        .put("role", "assistant")
                        .putArray("content")
                        .add(part(say.text()));
            case Reply.Call(var tool, var input) -> {
                item.put("call_id", WireFormat.newId("call_")).put("name", tool.name());
                if (tool.namespace() != null) {
                    item.put("namespace", tool.namespace());
                }
                if (input.isTextual()) {
                    item.put("type", "custom_tool_call").set("input", input);
                } else {
                    item.put("type", "function_call").put("arguments", Json.text(input));
                }
            }
        }
        return item;
    }

    private static ObjectNode part(String text) {
        ObjectNode part = Json.object().put("type", "output_text").put("text", text);
        part.putArray("annotations");
        return part;
    }

    @Override
    public void stream(Reply reply, String model, EventStream events) throws IOException, InterruptedException {
        ObjectNode response = whole(reply, model);
        JsonNode item = response.path("output").path(0);
        var sequence = new AtomicInteger();
        Function<String, ObjectNode> event = type ->
                Json.object().put("type", "response." + type).put("sequence_number", sequence.getAndIncrement());
        Function<String, ObjectNode> itemEvent = event.andThen(it -> it.put("output_index", 0));
        Function<String, ObjectNode> partEvent = itemEvent.andThen(
                it -> it.put("item_id", item.path("id").asText()).put("content_index", 0));

        events.send(
                event.apply("created").set("response", begun(response, "output").putNull("usage")));
        events.send(itemEvent.apply("output_item.added").set("item", begun(item, "content")));
        if (reply instanceof Reply.Say say) {
            events.send(partEvent.apply("content_part.added").set("part", part("")));
            events.sendDeltas(
                    say,
                    delta -> partEvent
                            .apply("output_text.delta")
                            .put("delta", delta)
                            .set("logprobs", Json.MAPPER.createArrayNode()));
        }
        events.send(itemEvent.apply("output_item.done").set("item", item));
        events.send(event.apply("completed").set("response", response));
    }

    /** The object as it was before anything had been added to the list. */
    private static ObjectNode begun(JsonNode finished, String list) {
        ObjectNode begun = finished.deepCopy();
        if (begun.has(list)) {
            begun.putArray(list);
        }
        return begun.put("status", "in_progress");
    }
}
