package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;

/** A model on loopback that answers as the test says. */
final class MockModel implements AutoCloseable {
    static final String KEY = "sk-the-real-key-0123456789";
    static final String DONE =
            "data: {\"type\":\"response.completed\",\"response\":{\"usage\":{\"input_tokens\":100,\"output_tokens\":20}}}\n\n";

    final List<HttpExchange> calls = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private volatile HttpHandler handler;

    MockModel(HttpServer unbound) throws IOException {
        server = unbound;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", exchange -> {
            calls.add(exchange);
            handler.handle(exchange);
            exchange.close();
        });
        reset();
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    void reset() {
        calls.clear();
        answer(exchange -> reply(exchange, 200, DONE));
    }

    void answer(HttpHandler how) {
        handler = how;
    }

    static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
