package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.reins.sandboxes.HostRoute;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A model API that follows a {@link Script}, so that real agents can run offline. */
public final class ScriptedModelServer implements AutoCloseable {
    static final int MAX_BODY_BYTES = 16 << 20;

    private static final int BACKLOG = 1024;
    private static final List<WireFormat> FORMATS =
            List.of(new ResponsesFormat(), new ChatCompletionsFormat(), new MessagesFormat());

    /** A request as it arrived. The names of headers match in any case. */
    public record Request(String path, Headers headers, JsonNode body) {}

    /** Sees each request, from several threads at once. */
    public interface Observer {
        /** Returns an HTTP error status to answer with, or nothing to let the script answer. */
        OptionalInt observe(Request request);
    }

    private final HttpServer server;
    private final Observer observer;
    private final Script script = new Script();
    private final ExecutorService handlers = Executors.newVirtualThreadPerTaskExecutor();

    private ScriptedModelServer(HttpServer server, Observer observer) {
        this.server = server;
        this.observer = observer;
    }

    /** Listens on the port, or on a free one if it is 0. */
    public static ScriptedModelServer start(int port) throws IOException {
        return start(port, _ -> OptionalInt.empty());
    }

    public static ScriptedModelServer start(int port, Observer observer) throws IOException {
        var address = new InetSocketAddress(InetAddress.ofLiteral(HostRoute.LOOPBACK.listenOn()), port);
        // Small events would otherwise wait for delayed ACKs. The JDK reads this when its first server is made.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(address, BACKLOG);
        var model = new ScriptedModelServer(server, observer);
        server.createContext("/", model::handle);
        server.setExecutor(model.handlers);
        server.start();
        return model;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public String baseUrl() {
        return "http://" + HostRoute.LOOPBACK.reachedAs() + ":" + port() + "/v1";
    }

    @Override
    public void close() {
        server.stop(0);
        handlers.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                answer(exchange);
            } catch (HttpFailure failure) {
                if (failure.status() == 429) {
                    // As vendors do. Codex retries a 429 only when told how long to wait.
                    exchange.getResponseHeaders().set("Retry-After", "1");
                }
                send(exchange, failure.status(), failure.body());
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private void answer(HttpExchange exchange) throws IOException, InterruptedException, HttpFailure {
        String path = exchange.getRequestURI().getPath();
        JsonNode body = readBody(exchange);
        OptionalInt override = observer.observe(new Request(path, exchange.getRequestHeaders(), body));
        if (override.isPresent()) {
            throw HttpFailure.scripted(override.getAsInt());
        }
        if (path.endsWith("/count_tokens")) {
            send(exchange, 200, Json.object().put("input_tokens", Reply.INPUT_TOKENS));
            return;
        }
        WireFormat format = FORMATS.stream()
                .filter(it -> exchange.getRequestMethod().equals("POST") && path.endsWith(it.path()))
                .findFirst()
                .orElseThrow(
                        () -> new HttpFailure(404, "POST to /v1/responses, /v1/chat/completions or /v1/messages."));
        if (!body.isObject()) {
            throw new HttpFailure(400, "The body must be a JSON object.");
        }
        Reply reply = script.next(format.read(body));
        String model = body.path("model").asText(RunRequest.SCRIPTED_MODEL);
        if (body.path("stream").asBoolean()) {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            format.stream(reply, model, new EventStream(exchange.getResponseBody()));
        } else {
            send(exchange, 200, format.whole(reply, model));
        }
    }

    private static JsonNode readBody(HttpExchange exchange) throws IOException, HttpFailure {
        byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new HttpFailure(413, "The body must be at most %d MiB.".formatted(MAX_BODY_BYTES >> 20));
        }
        try {
            return Json.MAPPER.readTree(body);
        } catch (IOException notJson) {
            return Json.MAPPER.missingNode();
        }
    }

    private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
        byte[] bytes = Json.bytes(body);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
