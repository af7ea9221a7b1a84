package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;

/** A request and its reply, for a thread that may block. */
final class Exchange {
    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final Plane.Kind plane;
    private final String sandboxId;
    private final String path;
    private final RequestBody body;
    private final AtomicReference<Runnable> replacement = new AtomicReference<>();
    private volatile boolean closed;
    private java.util.regex.MatchResult match;
    private Call call;
    private long allowance = Long.MAX_VALUE;

    Exchange(HttpServerRequest request, Plane.Kind plane, String sandboxId, String path) {
        this.request = request;
        this.plane = plane;
        this.sandboxId = sandboxId;
        this.path = path;
        response = request.response();
        response.closeHandler(_ -> closed = true);
        body = new RequestBody(request);
    }

    Call read(Instant now) throws IOException {
        String text = path.contains("upload") || isUpgrade() ? "" : new String(body.readAllBytes(), UTF_8);
        call = new Call(now, line(), sandboxId, Objects.requireNonNullElse(request.query(), ""), text);
        return call;
    }

    String line() {
        return request.method() + " " + path;
    }

    String sandboxId() {
        return sandboxId;
    }

    void matched(java.util.regex.MatchResult route) {
        match = route;
    }

    /** What the route's nth `*` matched, from 1. */
    String segment(int n) {
        return java.net.URLDecoder.decode(match.group(n), UTF_8);
    }

    String query(String name, String otherwise) {
        return request.getParam(name, otherwise);
    }

    List<String> queries(String name) {
        return request.params().getAll(name);
    }

    /** The `limit` of a list. */
    int limit() {
        int limit = Integer.parseInt(query("limit", "100"));
        Refusal.unless(limit >= 1 && limit <= 200, 400, "limit must be between 1 and 200");
        return limit;
    }

    /** Empty if it is absent. */
    String header(String name) {
        return Objects.requireNonNullElse(request.getHeader(name), "");
    }

    JsonObject json() {
        JsonObject json = call.body().isBlank() ? new JsonObject() : new JsonObject(call.body());
        json.getMap().values().removeIf(Objects::isNull);
        return json;
    }

    InputStream upload() {
        return body;
    }

    boolean isUpgrade() {
        return header("Upgrade").equalsIgnoreCase("websocket");
    }

    boolean isClosed() {
        return closed;
    }

    boolean isOpen() {
        return !closed && (isUpgrade() || !response.ended());
    }

    void requireKey() {
        Refusal.unless(header("Authorization").equals("Bearer " + DaytonaDouble.API_KEY), 401, "Invalid credentials");
    }

    void setHeader(String name, Object value) {
        response.putHeader(name, value.toString());
    }

    void ok(Object json) {
        send(200, json);
    }

    void send(int status, Object json) {
        send(status, "application/json; charset=utf-8", Json.encodeToBuffer(json));
    }

    void send(int status, String type, Buffer content) {
        reply(() ->
                response.setStatusCode(status).putHeader("Content-Type", type).end(content));
    }

    void empty(int status) {
        reply(() -> response.setStatusCode(status).end());
    }

    void refuse(Refusal refusal) {
        if (response.headWritten()) {
            disconnect();
        } else if (refusal.getMessage().isEmpty()) {
            empty(refusal.status);
        } else {
            String reason = HttpResponseStatus.valueOf(refusal.status).reasonPhrase();
            var error = JsonObject.of("statusCode", refusal.status, "message", refusal.getMessage())
                    .put("timestamp", call.at().toString());
            send(
                    refusal.status,
                    switch (plane) {
                        case CONTROL -> error.put("error", reason).put("path", request.uri());
                        case TOOLBOX ->
                            error.put("code", reason.toUpperCase(Locale.ROOT).replace(' ', '_'))
                                    .put("path", path)
                                    .put("method", request.method().name());
                    });
        }
    }

    void throttle(int seconds) {
        String bucket = "authenticated";
        if (line().equals("POST /sandbox")) {
            bucket = "sandbox-create";
        } else if (line().matches("POST /sandbox/[^/]+/(start|stop|archive)|DELETE /sandbox/[^/]+")) {
            bucket = "sandbox-lifecycle";
        }
        setHeader("X-RateLimit-Limit-" + bucket, bucket.equals("sandbox-create") ? 300 : 10_000);
        setHeader("X-RateLimit-Remaining-" + bucket, 0);
        setHeader("X-RateLimit-Reset-" + bucket, seconds);
        setHeader("Retry-After-" + bucket, seconds);
        refuse(new Refusal(429, "ThrottlerException: Too Many Requests"));
    }

    /** Begins a reply of bytes, chunked unless its length was set. Then come {@link #write} and {@link #end}. */
    void begin(int status) throws IOException {
        if (replaced()) {
            throw new IOException("The reply was lost");
        }
        response.setStatusCode(status).setChunked(!response.headers().contains("Content-Length"));
        if (!response.headers().contains("Content-Type")) {
            setHeader("Content-Type", "application/octet-stream");
        }
        settle(response.writeHead());
    }

    void write(byte[] bytes) throws IOException {
        int length = (int) Math.min(bytes.length, allowance);
        allowance -= length;
        settle(response.write(Buffer.buffer(length).appendBytes(bytes, 0, length)));
        if (length < bytes.length) {
            throw new IOException("The reply was cut");
        }
    }

    void end() {
        response.end();
    }

    ServerWebSocket upgrade() throws IOException {
        ServerWebSocket socket = settle(body.onItsContext(request::toWebSocket));
        socket.closeHandler(_ -> closed = true);
        return socket;
    }

    void disconnect() {
        closed = true;
        request.connection().close();
    }

    void replaceReply(Runnable other) {
        replacement.set(other);
    }

    void cutAfter(long bytes) {
        allowance = bytes;
    }

    static <T> T settle(Future<T> step) throws IOException {
        try {
            return step.toCompletionStage().toCompletableFuture().get(10, TimeUnit.MINUTES);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new IOException(e);
        }
    }

    private void reply(Runnable send) {
        if (!replaced() && !closed) {
            send.run();
            body.discard();
        }
    }

    private boolean replaced() {
        Runnable other = replacement.getAndSet(null);
        if (other != null) {
            response.headers().clear();
            other.run();
        }
        return other != null;
    }
}
