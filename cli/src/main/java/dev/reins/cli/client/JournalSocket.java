package dev.reins.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One WebSocket attached to one run. It reads only when asked for a frame, so a slow reader holds the server back. */
final class JournalSocket implements AutoCloseable {
    /** The gateway pings every 20 s. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(45);

    private static final int MAX_FRAME_CHARS = 4 << 20;

    private sealed interface Event {}

    private record Piece(String text, boolean last) implements Event {}

    private record Ping() implements Event {}

    private record Lost(String why) implements Event {}

    private final WebSocket socket;
    private final BlockingQueue<Event> events;

    private JournalSocket(WebSocket socket, BlockingQueue<Event> events) {
        this.socket = socket;
        this.events = events;
    }

    static JournalSocket attach(HttpClient http, Endpoint endpoint, String runId, long after)
            throws InterruptedException {
        // Holds at most the one event that was asked for, and a loss.
        var events = new LinkedBlockingQueue<Event>();
        String attach =
                Json.text(Json.object().put("op", "attach").put("runId", runId).put("after", after));
        return new JournalSocket(
                Api.await(
                        http.newWebSocketBuilder()
                                .header("Authorization", endpoint.authorization())
                                .connectTimeout(Api.CONNECT_PATIENCE)
                                .buildAsync(
                                        URI.create(endpoint.url().replaceFirst("^http", "ws") + "/v1/ws"),
                                        new Relay(events))
                                .thenCompose(socket -> socket.sendText(attach, true)),
                        endpoint),
                events);
    }

    /** The next frame. A connection that is closed or silent is refused as unavailable. */
    JsonNode next() throws InterruptedException {
        var frame = new StringBuilder();
        while (frame.length() <= MAX_FRAME_CHARS) {
            socket.request(1);
            switch (events.poll(LONGEST_SILENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                case null -> throw lost("silent for %d s".formatted(LONGEST_SILENCE.toSeconds()));
                case Lost(String why) -> throw lost(why);
                case Ping _ -> {}
                case Piece(String text, boolean last) -> {
                    frame.append(text);
                    if (last) {
                        return Json.read(frame.toString().getBytes(UTF_8), JsonNode.class);
                    }
                }
            }
        }
        throw new Refusal(
                ErrorCode.INTERNAL, "The server sent a frame larger than Reins ever does. Check its address.");
    }

    private static Refusal lost(String why) {
        return new Refusal(ErrorCode.UNAVAILABLE, "The connection to the server was lost (%s).".formatted(why));
    }

    @Override
    public void close() {
        socket.abort();
    }

    private record Relay(Queue<Event> events) implements WebSocket.Listener {
        @Override
        public void onOpen(WebSocket socket) {}

        @Override
        public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
            events.add(new Piece(text.toString(), last));
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onPing(WebSocket socket, ByteBuffer message) {
            events.add(new Ping());
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            events.add(new Lost(reason.isEmpty() ? "closed" : reason));
            return null;
        }

        @Override
        public void onError(WebSocket socket, Throwable error) {
            events.add(new Lost(requireNonNullElse(error.getMessage(), error.toString())));
        }
    }
}
