package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.reins.launcher.meter.Budget;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyHoldersTest {
    private static final String PASSWORD = "password";

    @TempDir
    private Path root;

    private KeyHolders holders;

    @BeforeEach
    void open() {
        holders = new KeyHolders(root);
    }

    @AfterEach
    void stop() {
        holders.stopAll();
    }

    @Test
    void aDeadHolderComesBackWithItsMetersAndWithTheKeyOfToday() throws Exception {
        try (var model = new MockModel(HttpServer.create())) {
            String url = "http://127.0.0.1:" + model.port();
            Agent agent = Agent.of(holders, Upstream.of(url, "old", Map.of()), new Budget(240L, null, null));
            KeyHolder holder = agent.admission().holder();
            agent.call();
            ProcessHandle.of(agent.holderPid()).orElseThrow().destroyForcibly();
            await().until(holder::hasDied);

            assertThatThrownBy(() -> holder.revive("127.0.0.1", Upstream.of(url + "/other", "new", Map.of())))
                    .hasMessageContaining("another baseUrl");
            holder.revive("127.0.0.1", Upstream.of(url, "new", Map.of()));
            new KeyHolders(root).stopIdle();

            assertThat(agent.call().statusCode()).isEqualTo(200);
            assertThat(agent.call().statusCode()).isEqualTo(402);
            assertThat(model.calls)
                    .extracting(call -> call.getRequestHeaders().getFirst("Authorization"))
                    .containsExactly("Bearer old", "Bearer new");
            agent.admission().pass().discard();
            holders.stopIdle();
            assertThat(holder.isAlive() || holder.hasDied()).isFalse();
        }
    }

    @Test
    void itGoesThroughTheLaunchersProxyAndVerifiesTheModelsCertificate(@TempDir Path scratch) throws Exception {
        Path pem = scratch.resolve("model.pem");
        try (var model = new MockModel(tlsServerFor("model.invalid", pem));
                var proxy = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            List<String> asked = tunnel(proxy, model.port());
            Map<String, String> untrusting = Map.of("HTTPS_PROXY", "127.0.0.1:" + proxy.getLocalPort());
            var trusting = new HashMap<>(untrusting);
            trusting.put("SSL_CERT_FILE", pem.toString());

            assertThat(statusOfACall("https://model.invalid/v1", untrusting)).isEqualTo(502);
            assertThat(statusOfACall("https://other.invalid/v1", trusting)).isEqualTo(502);
            assertThat(model.calls).isEmpty();
            assertThat(statusOfACall("https://model.invalid/v1", trusting)).isEqualTo(200);
            assertThat(asked).containsExactly("model.invalid:443", "other.invalid:443", "model.invalid:443");
        }
    }

    @Test
    void exemptHostsGetNoProxyAndBadSettingsAreRefusedUnquoted() {
        Map<String, String> environment =
                Map.of("https_proxy", "http://proxy.invalid:3128", "NO_PROXY", " .Corp.invalid, gpu.invalid:8443");

        assertThat(Stream.of(
                        "https://127.0.0.1:1",
                        "https://a.corp.invalid",
                        "https://gpu.invalid:8443/v1",
                        "http://plain_text.invalid"))
                .allMatch(url -> Upstream.of(url, null, environment).proxy() == null);
        assertThat(Upstream.of("https://notcorp.invalid", null, environment).proxy())
                .hasPort(3128);
        assertThatThrownBy(() ->
                        Upstream.of("https://a.invalid", null, Map.of("ALL_PROXY", "ftp://me:secret@proxy.invalid")))
                .hasMessageContaining("NO_PROXY")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> Upstream.of("https://a.invalid", "two\nlines", Map.of()))
                .hasMessageContaining("one line");
    }

    private int statusOfACall(String baseUrl, Map<String, String> environment) throws Exception {
        return Agent.of(holders, Upstream.of(baseUrl, MockModel.KEY, environment), Agent.NO_CAP)
                .call()
                .statusCode();
    }

    private static HttpsServer tlsServerFor(String host, Path pem) throws Exception {
        Path file = pem.resolveSibling("model.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "model",
                        "-dname",
                        "CN=" + host,
                        "-ext",
                        "SAN=dns:" + host,
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        Files.writeString(
                pem,
                "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                        .formatted(Base64.getMimeEncoder()
                                .encodeToString(store.getCertificate("model").getEncoded())));
        var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        return server;
    }

    /** A proxy that leads every CONNECT to this port. Returns the addresses that it is asked for. */
    private static List<String> tunnel(ServerSocket proxy, int port) {
        var asked = new CopyOnWriteArrayList<String>();
        inBackground(() -> {
            while (true) {
                Socket client = proxy.accept();
                List<String> head = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                asked.add(head.getFirst().split(" ", -1)[1]);
                var server = new Socket(InetAddress.getLoopbackAddress(), port);
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                inBackground(() -> copy(client, server));
                inBackground(() -> copy(server, client));
            }
        });
        return asked;
    }

    private static long copy(Socket from, Socket to) throws IOException {
        try (to) {
            return from.getInputStream().transferTo(to.getOutputStream());
        }
    }

    private static void inBackground(Callable<?> work) {
        Thread.startVirtualThread(new FutureTask<>(work));
    }
}
