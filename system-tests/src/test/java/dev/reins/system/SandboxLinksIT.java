package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.Visiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files and declared ports, while the agent works. */
@ExtendWith(SharedServer.class)
@Execution(ExecutionMode.CONCURRENT)
class SandboxLinksIT {
    private static final String FILES = """
            mkdir docs; seq 200000 >'docs/é 1.txt'; ln -s /etc/passwd out; echo "key=$API_TOKEN" >.env
            """;

    /** It answers a plain request with the request's first line, and echoes after an upgrade. */
    private static final String SERVER = """
            cat >/tmp/serve <<'END'
            read -r first; while read -r line && [ "$line" != $'\\r' ]; do :; done
            case $first in
              *live*) printf 'HTTP/1.1 101 Go\\r\\nConnection: Upgrade\\r\\nUpgrade: websocket\\r\\n\\r\\nfirst '; exec cat ;;
              *) printf 'HTTP/1.0 200 OK\\r\\n\\r\\nsaw %s' "$first" ;;
            esac
            END
            socat "TCP4-LISTEN:$PORT,bind=127.0.0.1,fork,reuseaddr" 'EXEC:bash /tmp/serve' &
            until (: </dev/tcp/127.0.0.1/$PORT) 2>/dev/null; do sleep 0.01; done
            """;

    @ParameterizedTest
    @ValueSource(strings = {"local", "docker", "daytona"})
    void aViewerReachesFilesAndPortsAndTheRunIsNotDisturbed(String provider, Reins reins) throws Exception {
        Api api = reins.api();
        boolean hasPorts = !provider.equals("local");
        try (var gate = new Gate();
                var idle = new Socket();
                var strangers = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            // Bound and never listening, so that no other test's server takes the port.
            idle.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            int port = freePort();
            String script = FILES + (hasPorts ? SERVER : "") + gate.pass();
            var run = new Visiting(
                    api,
                    api.submit(Request.shell(script)
                            .with("sandbox.provider", provider)
                            .with("secrets", List.of("API_TOKEN"))
                            .with("env.PORT", Integer.toString(port))
                            .with(
                                    "sandbox.ports",
                                    Map.of(
                                            "web",
                                            port,
                                            "idle",
                                            idle.getLocalPort(),
                                            "other",
                                            strangers.getLocalPort()))));
            gate.awaitArrival();
            // The run's state trails its journal.
            Reins.eventually()
                    .until(() -> api.show(run.runId()).path("status").asText().equals("running"));

            checkFiles(run);
            run.service("undeclared").problem(404, "not_found");
            if (hasPorts) {
                checkPorts(run);
            }
            if (!provider.equals("daytona")) {
                // These share the host's network.
                assertThat(run.service("other").text()).contains("unsupported", "shares the");
            }

            gate.open();
            api.awaitEnd(run.runId(), "succeeded");
        }
    }

    private static void checkFiles(Visiting run) {
        assertThat(run.path("").expect(200).json().path("entries"))
                .extracting(entry ->
                        entry.path("name").asText() + " " + entry.path("kind").asText())
                .contains(".env file", "docs directory", "out link");
        Answer file = run.download("docs/%C3%A9%201.txt").expect(200);
        assertThat(file.text().lines()).hasSize(200_000).endsWith("200000");
        assertThat(file.header("Content-Disposition")).isEqualTo("attachment; filename*=UTF-8''%C3%A9%201.txt");
        assertThat(run.download(".env").expect(403).text()).contains("secrets");
        run.path("out").problem(403, "forbidden");
    }

    private static void checkPorts(Visiting run) throws IOException {
        URI web = run.serviceUrl("web");
        assertThat(Visiting.fetch(web.resolve("/page?a=1")))
                .startsWith("HTTP/1.1 200")
                .contains("saw GET /page?a=1");
        try (Socket socket = Visiting.openWebSocket(web.resolve("/live"))) {
            assertThat(Visiting.head(socket)).startsWith("HTTP/1.1 101");
            socket.getOutputStream().write("echo".getBytes(UTF_8));
            assertThat(socket.getInputStream().readNBytes(10)).asString(UTF_8).isEqualTo("first echo");
        }
        assertThat(run.service("idle").problem(503, "unavailable")).contains("Nothing listens");
        assertThat(run.service("editor").text()).contains("unsupported", "full sandbox image");
    }

    private static int freePort() throws IOException {
        try (var trial = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return trial.getLocalPort();
        }
    }
}
