package dev.reins.launcher.visits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Port;
import io.vertx.core.Context;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.SocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A link to a server that stands behind a provider's proxy. */
@Execution(ExecutionMode.CONCURRENT)
class ServiceLinkTest {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final Context context = vertx.getOrCreateContext();
    private final HttpClient client = vertx.createHttpClient();
    private final WebSocketClient sockets = vertx.createWebSocketClient();
    private volatile MultiMap seen;
    private SocketAddress server;
    private String host;

    private record Reply(int status, MultiMap headers, Buffer body) {}

    private record Behind(Port.Route route) implements Port {
        @Override
        public void close() {}
    }

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void requestsPassAndNeitherSideLearnsWhatItMustNot() {
        link(Duration.ofMinutes(5));
        Buffer body = Buffer.buffer("0123456789".repeat(300_000));

        Reply reply = call(host.toUpperCase(Locale.ROOT), body);

        assertThat(reply.body()).isEqualTo(body);
        assertThat(seen.get("X-Provider-Needs")).isEqualTo("this");
        assertThat(seen.names()).doesNotContain("X-Provider-Wish");
        assertThat(reply.headers().get("Location"))
                .isEqualToIgnoringCase("http://%s:%d/next".formatted(host, server.port()));
        assertThat(reply.headers().getAll("Set-Cookie")).containsExactly("own=1");
        assertThat(reply.headers().getAll("Referrer-Policy")).containsExactly("same-origin");
        assertThat(reply.headers().get("Content-Security-Policy")).startsWith("default-src 'self'");

        Reply altered = call((host.startsWith("0") ? "1" : "0") + host.substring(1), Buffer.buffer("x"));
        assertThat(altered.status()).isEqualTo(403);
        assertThat(altered.body().toString()).contains("altered");
    }

    @Test
    void atItsExpiryALinkClosesItsWebSocketsAndRefusesRequests() throws Exception {
        link(Duration.ofSeconds(4));
        var echoed = new CompletableFuture<String>();
        var closed = new CompletableFuture<Boolean>();
        WebSocket socket = sockets.connect(new WebSocketConnectOptions()
                        .setHost(host)
                        .setPort(server.port())
                        .setURI("/live"))
                .await();
        socket.textMessageHandler(echoed::complete).closeHandler(_ -> closed.complete(true));
        socket.writeTextMessage("hello");

        assertThat(echoed.get(30, TimeUnit.SECONDS)).isEqualTo("hello");
        assertThat(closed.get(30, TimeUnit.SECONDS)).isTrue();
        Reply late = call(host, Buffer.buffer("x"));
        assertThat(late.status()).isEqualTo(403);
        assertThat(late.body().toString()).contains("expired");
    }

    private void link(Duration life) {
        int upstream = vertx.createHttpServer()
                .requestHandler(this::serve)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        var links = new Links(vertx, new VisitSettings("127.0.0.1", 0, URI.create("http://localhost"), life));
        server = SocketAddress.inetSocketAddress(
                vertx.createHttpServer()
                        .requestHandler(links)
                        .listen(0, "127.0.0.1")
                        .await()
                        .actualPort(),
                "127.0.0.1");
        var route = new Port.Proxied(
                URI.create("http://127.0.0.1:" + upstream),
                Map.of("X-Provider-Needs", "this"),
                Pattern.compile("(?i)(x-)?provider-.*"));
        host = URI.create(links.toService("acme", new ServiceLink(context, new Behind(route), "http", true), "/")
                        .url())
                .getHost();
    }

    private void serve(HttpServerRequest request) {
        seen = request.headers();
        if (request.path().equals("/live")) {
            request.toWebSocket().onSuccess(socket -> socket.textMessageHandler(socket::writeTextMessage));
            return;
        }
        request.response()
                .setChunked(true)
                .putHeader("Location", "http://" + request.getHeader("Host") + "/next")
                .putHeader("Referrer-Policy", "unsafe-url")
                .putHeader("Set-Cookie", List.<String>of("provider-auth=key", "own=1"));
        request.body().onSuccess(request.response()::end);
    }

    private Reply call(String hostName, Buffer body) {
        var options = new RequestOptions()
                .setServer(server)
                .setHost(hostName)
                .setPort(server.port())
                .setMethod(HttpMethod.POST)
                .putHeader("X-Provider-Wish", "other");
        return client.request(options)
                .compose(request -> request.send(body)
                        .compose(reply -> reply.body().map(all -> new Reply(reply.statusCode(), reply.headers(), all))))
                .await();
    }
}
