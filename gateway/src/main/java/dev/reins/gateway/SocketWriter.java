package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocketFrameType;
import io.vertx.core.http.impl.websocket.WebSocketFrameImpl;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sending half of a WebSocket, which its attachments and its watch take turns with. */
final class SocketWriter {
    private static final byte[] LIST_END = "]}".getBytes(UTF_8);

    private final ServerWebSocket socket;
    private final Set<Runnable> waiting = new LinkedHashSet<>();

    SocketWriter(ServerWebSocket socket) {
        this.socket = socket;
        socket.drainHandler(_ -> {
            List<Runnable> turns = List.copyOf(waiting);
            waiting.clear();
            turns.forEach(Runnable::run);
        });
    }

    /** Whether to stop writing. If so, {@code resume} is called once there is room. */
    boolean isFull(Runnable resume) {
        boolean full = socket.isClosed() || socket.writeQueueFull();
        if (full) {
            waiting.add(resume);
        }
        return full;
    }

    static ObjectNode frame(String type, @Nullable JsonNode id) {
        ObjectNode frame = Json.object().put("type", type);
        return id == null || id.isNull() ? frame : frame.set("id", id);
    }

    void send(ObjectNode frame) {
        send(Unpooled.wrappedBuffer(Json.bytes(frame)));
    }

    void sendError(@Nullable JsonNode id, @Nullable String runId, Refusal why) {
        ObjectNode frame = frame("error", id).put("code", why.code().wireName()).put("message", why.getMessage());
        send(runId == null ? frame : frame.put("runId", runId));
    }

    /** The opening of a frame whose last field is a list. */
    static byte[] listHead(ObjectNode frame, String field) {
        frame.putArray(field);
        byte[] whole = Json.bytes(frame);
        return Arrays.copyOf(whole, whole.length - LIST_END.length);
    }

    /** Sends items that were encoded with a comma before each. */
    void sendList(byte[] head, List<byte[]> items) {
        ByteBuf[] parts = new ByteBuf[items.size() + 2];
        parts[0] = Unpooled.wrappedBuffer(head);
        for (int i = 0; i < items.size(); i++) {
            parts[i + 1] = Unpooled.wrappedBuffer(items.get(i)).skipBytes(i == 0 ? 1 : 0);
        }
        parts[parts.length - 1] = Unpooled.wrappedBuffer(LIST_END);
        send(Unpooled.wrappedBuffer(parts));
    }

    /** Vert.x's public way to send text takes a string, which would decode and encode every line again. */
    private void send(ByteBuf json) {
        if (!socket.isClosed()) {
            socket.writeFrame(new WebSocketFrameImpl(WebSocketFrameType.TEXT, json, true));
        }
    }
}
