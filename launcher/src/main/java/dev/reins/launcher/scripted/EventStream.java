package dev.reins.launcher.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.function.Function;

/** Server-sent events, each flushed as it is written. */
final class EventStream {
    private final OutputStream body;

    EventStream(OutputStream body) {
        this.body = body;
    }

    /** Sends the event under the name of its {@code type}, if it has one. */
    void send(JsonNode event) throws IOException {
        if (event.has("type")) {
            body.write(("event: " + event.path("type").asText() + "\n").getBytes(UTF_8));
        }
        sendData(Json.text(event));
    }

    void sendData(String line) throws IOException {
        body.write(("data: " + line + "\n\n").getBytes(UTF_8));
        body.flush();
    }

    /** Sends an event for each piece of the text, at the pace that the script asks for. */
    void sendDeltas(Reply.Say say, Function<String, JsonNode> event) throws IOException, InterruptedException {
        Duration pause = Duration.ZERO;
        for (String delta : say.deltas()) {
            Thread.sleep(pause);
            send(event.apply(delta));
            pause = say.pause();
        }
    }
}
