package dev.reins.harnesses.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import dev.reins.harnesses.Signal;
import java.util.Optional;
import java.util.stream.Stream;

/** The requests that Reins makes, in order. Each is made once, so a fixed id tells which one a response answers. */
enum Call {
    INITIALIZE(1, "initialize"),
    NEW_SESSION(2, "session/new"),
    PROMPT(3, "session/prompt"),
    /** Takes the place of {@link #NEW_SESSION}, at the same cue. */
    LOAD_SESSION(4, "session/load");

    static final int PROTOCOL_VERSION = 1;

    private final int id;
    private final String method;

    Call(int id, String method) {
        this.id = id;
        this.method = method;
    }

    static Optional<Call> answeredBy(JsonNode response) {
        JsonNode id = response.path("id");
        return Stream.of(values())
                .filter(call -> id.isInt() && id.intValue() == call.id)
                .findFirst();
    }

    static Optional<Call> cuedBy(Signal.Cue cue) {
        return cue.equals(Signal.Cue.OPENING)
                ? Optional.of(INITIALIZE)
                : Stream.of(values())
                        .filter(call -> call.method.equals(cue.stage()))
                        .findFirst();
    }

    /** The cue to make this call, now that the one before has this response. */
    Signal.Cue after(JsonNode response) {
        return new Signal.Cue(response, method, false);
    }

    String with(JsonNode params) {
        return ClientLines.request(IntNode.valueOf(id), method, params);
    }

    String method() {
        return method;
    }
}
