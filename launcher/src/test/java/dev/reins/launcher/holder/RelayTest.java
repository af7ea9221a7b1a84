package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.reins.launcher.meter.Budget;
import dev.reins.launcher.meter.Reading;
import dev.reins.launcher.meter.Tokens;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real holder, between a plain HTTP client and a mock. */
class RelayTest {
    private static final String KEY = MockModel.KEY;
    private static final String DELTA = "data: {\"type\":\"response.output_text.delta\",\"delta\":\"12345678\"}\n\n";

    @TempDir
    private static Path root;

    private static MockModel model;
    private static KeyHolders holders;
    private static Upstream upstream;
    private Agent agent;

    @BeforeAll
    static void start() throws IOException {
        model = new MockModel(HttpServer.create());
        holders = new KeyHolders(root);
        upstream = Upstream.of("http://127.0.0.1:%d/team/".formatted(model.port()), KEY + "\r\n", Map.of());
    }

    @AfterAll
    static void stop() {
        holders.stopAll();
        model.close();
    }

    @BeforeEach
    void admit() throws Exception {
        model.reset();
        agent = Agent.of(holders, upstream, Agent.NO_CAP);
    }

    @Test
    void theKeyTakesTheTokensPlaceOnOneWarmConnection() throws Exception {
        assertThat(Agent.send(agent.request("/v1/responses?to=elsewhere")
                                .header("X-Target-Url", "elsewhere")
                                .header("X-Codex-Turn", "7"))
                        .body())
                .isEqualTo(MockModel.DONE);
        Agent.send(agent.request("/v1/messages?beta=true").header("X-Api-Key", agent.token()));

        assertThat(model.calls)
                .extracting(call -> call.getRequestURI().toString())
                .containsExactly("/team/responses", "/team/v1/messages?beta=true");
        assertThat(model.calls.getFirst().getRequestHeaders())
                .containsEntry("Authorization", List.of("Bearer " + KEY))
                .containsKey("X-codex-turn")
                .doesNotContainKey("X-target-url");
        assertThat(model.calls.getLast().getRequestHeaders())
                .containsEntry("X-api-key", List.of(KEY))
                .doesNotContainKey("Authorization");
        assertThat(model.calls.getLast().getRemoteAddress())
                .isEqualTo(model.calls.getFirst().getRemoteAddress());
    }

    @Test
    void onlyModelCallsWithALiveTokenGetThrough() throws Exception {
        for (String path : List.of(
                "/v1/files",
                "/v1/responses/../files",
                "/v1/responses/%2e%2e/files",
                "/v1/messages/batches",
                "/responses")) {
            assertThat(Agent.send(agent.request(path)).statusCode()).as(path).isEqualTo(404);
        }
        assertThat(Agent.send(agent.request("/v1/responses").GET()).statusCode())
                .isEqualTo(404);
        for (String token : List.of("", Pass.newToken(), agent.token().replaceFirst("[0-9a-f]{32}$", "0".repeat(32)))) {
            assertThat(new Agent(agent.admission(), token).call().statusCode()).isEqualTo(401);
        }
        assertThat(statusOfBare("GET", "Upgrade: websocket\r\nConnection: Upgrade"))
                .contains("426");
        assertThat(statusOfBare("POST", "Content-Length: " + (Call.MAX_REQUEST_BYTES + 1)))
                .contains("413");
        String overdue = Pass.newToken();
        assertThat(new Agent(
                                holders.admit("127.0.0.1", upstream, new Grant(overdue, Agent.NO_CAP), Instant.now()),
                                overdue)
                        .call()
                        .statusCode())
                .isEqualTo(401);
        assertThat(model.calls).isEmpty();

        assertThat(agent.call().statusCode()).isEqualTo(200);
        agent.admission().pass().revoke();
        assertThat(agent.call().statusCode()).isEqualTo(401);
    }

    private String statusOfBare(String method, String headers) throws IOException {
        try (Socket socket = sendHead(method, headers)) {
            return new String(socket.getInputStream().readNBytes(12), UTF_8);
        }
    }

    private Socket sendHead(String method, String headers) throws IOException {
        var socket =
                new Socket(InetAddress.getLoopbackAddress(), agent.admission().port());
        socket.setSoTimeout(30_000);
        socket.getOutputStream()
                .write("%s /v1/responses HTTP/1.1\r\nHost: holder\r\nAuthorization: Bearer %s\r\n%s\r\n\r\n"
                        .formatted(method, agent.token(), headers)
                        .getBytes(UTF_8));
        return socket;
    }

    @Test
    void errorsPassWithoutTheKeyAndCostNothing() throws Exception {
        model.answer(exchange -> {
            exchange.getResponseHeaders().set("X-Key", KEY);
            MockModel.reply(
                    exchange,
                    429,
                    "Too many for " + KEY + " or " + HexFormat.of().formatHex(KEY.getBytes(UTF_8)));
        });
        HttpResponse<String> limited = agent.call();
        model.answer(exchange -> {
            exchange.getResponseHeaders().set("Location", "/moved");
            MockModel.reply(exchange, 307, "Moved");
        });

        assertThat(limited.statusCode()).isEqualTo(429);
        assertThat(limited.body()).isEqualTo("Too many for *** or ***");
        assertThat(limited.headers().map())
                .containsEntry("x-key", List.of("***"))
                .containsKey("retry-after");
        assertThat(agent.call().body()).contains("redirect");
        assertThat(model.calls).hasSize(2);
        assertThat(agent.reading()).isEqualTo(Reading.ZERO);
    }

    @Test
    void aCompressedStreamIsMeteredAndLosesTheKey() throws Exception {
        model.answer(exchange -> {
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
            MockModel.reply(exchange, 200, "");
            try (var zip = new GZIPOutputStream(exchange.getResponseBody())) {
                zip.write((": " + KEY + "\n\n" + MockModel.DONE).getBytes(UTF_8));
            }
        });
        HttpResponse<String> reply = agent.call();

        assertThat(reply.body()).isEqualTo(": ***\n\n" + MockModel.DONE);
        assertThat(reply.headers().firstValue("content-encoding")).isEmpty();
        assertThat(agent.reading()).isEqualTo(new Reading(new Tokens(100, 0, 0, 20), Tokens.NONE, false, false));
    }

    @Test
    void aKeyIsFilteredWhereverTheStreamIsCut() {
        String text = "sk-" + KEY + KEY + " sk-the";
        for (int cut = 0; cut <= text.length(); cut++) {
            var filter = new KeyFilter(KEY);
            String passed = new String(filter.pass(text.substring(0, cut).getBytes(UTF_8)), UTF_8)
                    + new String(filter.pass(text.substring(cut).getBytes(UTF_8)), UTF_8);

            assertThat(passed).isEqualTo("sk-****** ");
            assertThat(filter.rest()).asString(UTF_8).isEqualTo("sk-the");
        }
    }

    @Test
    void bothWaysStreamAndACallerWhoHangsUpIsCharged() throws Exception {
        var firstByte = new CompletableFuture<Integer>();
        var done = new CompletableFuture<Void>();
        model.answer(exchange -> {
            firstByte.complete(exchange.getRequestBody().read());
            MockModel.reply(exchange, 200, DELTA);
            done.join();
        });
        try (Socket socket = sendHead("POST", "Content-Length: 400")) {
            socket.getOutputStream().write('{');
            assertThat(firstByte).succeedsWithin(Duration.ofSeconds(30)).isEqualTo((int) '{');
            socket.getOutputStream().write(new byte[399]);
            assertThat(new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                            .lines()
                            .anyMatch(line -> line.contains("12345678")))
                    .isTrue();
        }

        await().untilAsserted(() ->
                assertThat(agent.reading()).isEqualTo(new Reading(new Tokens(100, 0, 0, 2), Tokens.NONE, true, false)));
        done.complete(null);
    }

    @Test
    void aCallerWhoDoesNotReadHoldsTheModelBackUntilItsRunEnds() throws Exception {
        var written = new AtomicLong();
        var cut = new CompletableFuture<Long>();
        model.answer(exchange -> {
            MockModel.reply(exchange, 200, ":");
            try {
                while (written.addAndGet(1 << 16) < 1 << 30) {
                    exchange.getResponseBody().write(new byte[1 << 16]);
                }
            } finally {
                cut.complete(written.get());
            }
        });
        try (var _ = sendHead("POST", "Content-Length: 0")) {
            var last = new AtomicLong();
            await().until(() -> written.get() > 0 && last.getAndSet(written.get()) == written.get());
            agent.admission().pass().revoke();

            assertThat(cut.get(30, TimeUnit.SECONDS)).isLessThan(64 << 20);
        }
    }

    @Test
    void callsMadeAtOnceCannotRunPastACap() throws Exception {
        Agent capped = Agent.of(holders, upstream, new Budget(100L, null, null));
        assertThat(Agent.send(capped.request("/v1/images/generations")).statusCode())
                .isEqualTo(403);

        var replies = Stream.generate(() -> Agent.HTTP.sendAsync(
                        capped.request("/v1/responses").build(), HttpResponse.BodyHandlers.discarding()))
                .limit(10)
                .toList();

        assertThat(replies.stream().map(reply -> reply.join().statusCode()))
                .containsOnlyOnce(200)
                .containsOnly(200, 402);
        assertThat(model.calls).hasSize(1);
        assertThat(capped.reading()).isEqualTo(new Reading(new Tokens(100, 0, 0, 20), Tokens.NONE, false, true));
        assertThat(agent.call().statusCode()).isEqualTo(200);
    }

    @Test
    void theKeyIsInNoFileArgumentOrVariableAndNoCoreIsDumped() throws Exception {
        agent.call();
        Path process = Path.of("/proc/" + agent.holderPid());

        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : Stream.concat(
                            files, Stream.of("cmdline", "environ").map(process::resolve))
                    .filter(Files::isRegularFile)
                    .filter(Files::isReadable)
                    .toList()) {
                assertThat(Files.readString(file)).doesNotContain(KEY);
            }
        }
        assertThat(Files.readString(process.resolve("limits"))).containsPattern("Max core file size +0 +0 ");
        assertThat(Files.getAttribute(process.resolve("mem"), "unix:uid"))
                .as("the owner of its memory")
                .isEqualTo(0);
        assertThat(Files.readString(process.resolve("stat")).split(" ")[5])
                .as("its session")
                .isEqualTo(Long.toString(agent.holderPid()));
    }
}
