package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class IdleConnectionsTest {
    private static final int LARGE_BYTES = 16 << 20;
    private static final String UPGRADE =
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

    private final Vertx vertx = Vertx.vertx();
    private final Promise<String> lastWord = Promise.promise();
    private int port;

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void idleConnectionsEndWhileQuietStreamsAndSlowReadersLoseNothing() throws IOException {
        serve(Duration.ofSeconds(1), 100);
        try (Socket stream = send(get("/short", "") + get("/stream", ""));
                Socket webSocket = send(get("/socket", UPGRADE));
                Socket slowReader = send(get("/large", ""))) {
            readUpTo(stream, "begun");
            readUpTo(webSocket, "101");
            readUpTo(slowReader, "\r\n\r\n");
            try (Socket silent = send("");
                    Socket unfinished = send("GET /short HTTP/1.1\r\n")) {
                assertThat(silent.getInputStream().readAllBytes()).isEmpty();
                assertThat(unfinished.getInputStream().readAllBytes()).isEmpty();
            }

            lastWord.complete("last");

            readUpTo(webSocket, "last");
            assertThat(slowReader.getInputStream().readAllBytes().length).isEqualTo(LARGE_BYTES);
            assertThat(stream.getInputStream().readAllBytes()).asString(UTF_8).contains("last");
        }
    }

    @Test
    void oneTooManyClosesTheOldest() throws IOException {
        serve(Duration.ofHours(1), 1);
        try (Socket oldest = send("");
                Socket newer = send(get("/short", ""))) {
            assertThat(oldest.getInputStream().readAllBytes()).isEmpty();
            readUpTo(newer, "short");
        }
    }

    private void serve(Duration patience, int most) {
        Context context = vertx.getOrCreateContext();
        port = new IdleConnections(context, patience, most)
                .watch(vertx.createHttpServer(new HttpServerOptions().setHttp2ClearTextEnabled(false)), this::answer)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    private void answer(HttpServerRequest request) {
        switch (request.path()) {
            case "/socket" ->
                request.toWebSocket().onSuccess(socket -> lastWord.future().onSuccess(socket::writeTextMessage));
            case "/stream" ->
                request.response()
                        .setChunked(true)
                        .write("begun")
                        .compose(_ -> lastWord.future())
                        .onSuccess(request.response()::end);
            case "/large" -> request.response().end(Buffer.buffer(new byte[LARGE_BYTES]));
            default -> request.response().end("short");
        }
    }

    private static String get(String path, String headers) {
        return "GET %s HTTP/1.1\r\nHost: test\r\n%s\r\n".formatted(path, headers);
    }

    private Socket send(String text) throws IOException {
        var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    private static void readUpTo(Socket socket, String wanted) throws IOException {
        for (var read = new StringBuilder(); read.indexOf(wanted) < 0; ) {
            int next = socket.getInputStream().read();
            assertThat(next).as("closed after %s, before %s", read, wanted).isNotNegative();
            read.append((char) next);
        }
    }
}
