package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.harnesses.events.Event;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.StrictReader;
import java.util.Optional;
import java.util.stream.Collectors;

/** What an AG-UI client's {@code RunAgentInput} asks for. Its tools, context and state are offers that no harness takes. */
record AgUiInput(Event.Names names, RunRequest request) {
    private static final String PROPS = "forwardedProps";

    /** Gives a complaint about the request the path that the client wrote. */
    record Forwarded(RunRequest forwardedProps) {}

    static AgUiInput read(JsonNode input) {
        var names = new Event.Names(text(input, "threadId"), text(input, "runId"));
        if (!(input.path(PROPS) instanceof ObjectNode given)) {
            throw Field.invalid(PROPS, "must be an object with the run's fields, such as {\"harness\": \"codex\"}");
        }
        ObjectNode fields = given.deepCopy();
        lastUserMessage(input.path("messages")).ifPresent(prompt -> {
            if (fields.hasNonNull("prompt")) {
                throw Field.invalid(PROPS + ".prompt", "must be left out, as the last user message is the prompt");
            }
            fields.put("prompt", prompt);
        });
        // So that sending it again starts nothing, and the client can cancel and approve by the id that it knows.
        if (!fields.hasNonNull("runId") && Field.isIdentifier(names.runId())) {
            fields.put("runId", names.runId());
        }
        if (!fields.hasNonNull("threadId")) {
            fields.put(
                    "threadId",
                    Field.isIdentifier(names.threadId())
                            ? names.threadId()
                            : Sha256.hex(names.threadId().getBytes(UTF_8)));
        }
        JsonNode forwarded = Json.object().set(PROPS, fields);
        return new AgUiInput(
                names, StrictReader.JSON.read(forwarded, Forwarded.class).forwardedProps());
    }

    private static Optional<String> lastUserMessage(JsonNode messages) {
        if (!messages.isArray()) {
            throw Field.invalid("messages", "must be a list");
        }
        return messages.valueStream()
                .filter(message -> message.path("role").asText().equals("user"))
                .reduce((_, later) -> later)
                .map(message -> message.path("content").isArray()
                        ? message.path("content")
                                .valueStream()
                                .map(AgUiInput::part)
                                .collect(Collectors.joining("\n"))
                        : text(message, "content"));
    }

    private static String part(JsonNode part) {
        Field.unsupported(
                "messages.content", !part.path("type").asText().equals("text"), "with a part that is not text");
        return text(part, "text");
    }

    private static String text(JsonNode object, String field) {
        if (!object.path(field).isTextual()) {
            throw Field.invalid(field, "must be text");
        }
        return object.path(field).textValue();
    }
}
