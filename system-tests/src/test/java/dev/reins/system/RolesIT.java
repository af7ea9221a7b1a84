package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every role in a process of its own, with one slot, so that runs queue. */
class RolesIT {
    @AutoClose
    private static Reins broker;

    @AutoClose
    private static Reins projector;

    @AutoClose
    private static Reins launcher;

    @AutoClose
    private static Reins gateway;

    @TempDir
    private static Path sources;

    private static final String TOKEN = "a-token-of-the-operator";

    private static Api api;
    private static int healthPort;

    @BeforeAll
    static void start() throws IOException {
        broker = new Reins("role-kafka")
                .roles("kafka")
                .config("kafka: { host: 127.0.0.2 }")
                .start();
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            healthPort = free.getLocalPort();
        }
        projector =
                new Reins("role-projector").roles("projector").joining(broker).launch();
        gateway = new Reins("role-gateway")
                .roles("gateway")
                .joining(broker)
                .config("gateway: { host: 127.0.0.3 }")
                .env("REINS_GATEWAY_TOKEN", TOKEN)
                .launch();
        launcher = new Reins("role-launcher")
                .roles("launcher")
                .joining(broker)
                .config("health: { port: %d }\nlauncher: { slots: 1, providers: [local, host], sourceRoots: ['%s'] }"
                        .formatted(healthPort, Files.createDirectory(sources.resolve("listed"))))
                .start();
        projector.awaitReady();
        api = gateway.awaitReady().api();
    }

    @Test
    void aRunPassesThroughThemAllAndOnlyTheGatewayHasAnAddress() {
        assertThat(api.output(Request.shell("echo $HOME"))).isEqualTo("/home/agent\n");
        assertThat(List.of(broker, projector, launcher))
                .noneMatch(role -> role.info().has("url") || role.info().has("token"));
    }

    @Test
    void theyListenWhereTheyAreToldAndTheGatewayTakesTheGivenToken() {
        assertThat(broker.data().resolve("kcat.conf")).content().contains("bootstrap.servers=127.0.0.2:");
        assertThat(api.url()).hasHost("127.0.0.3");
        api.withToken(TOKEN).get("/v1/runs").expect(200);
    }

    @Test
    void aRoleWithNoGatewayAnswersAHealthProbe() {
        var probe = new Api(URI.create("http://127.0.0.1:" + healthPort), null);
        Reins.eventually().untilAsserted(() -> probe.get("/readyz").expect(200));
    }

    @Test
    void attachCarriesOnWhenOnlyItsGatewayIsKilled(@TempDir Path scratch) throws Exception {
        try (var whileDown = new Gate();
                var afterRestart = new Gate()) {
            String id = api.submit(Request.shell(
                    "echo before; %s; echo during; %s; echo after".formatted(whileDown.pass(), afterRestart.pass())));
            Path out = scratch.resolve("out");
            var attach = new ProcessBuilder(
                            Reins.ROOT.resolve("bin/reins").toString(),
                            "attach",
                            id,
                            "--data",
                            gateway.data().toString())
                    .redirectOutput(out.toFile())
                    .redirectError(scratch.resolve("err").toFile());
            attach.environment().keySet().removeAll(Set.of("REINS_URL", "REINS_TOKEN"));
            Process viewer = attach.start();
            try {
                Reins.eventually().until(() -> Files.readString(out).contains("before"));
                gateway.kill();
                whileDown.open();
                afterRestart.awaitArrival();
                api = gateway.start().api();
                afterRestart.open();

                assertThat(viewer.waitFor(Reins.PATIENCE)).isTrue();
                assertThat(scratch.resolve("err")).content().contains("Reconnected");
                assertThat(viewer.exitValue()).isZero();
                assertThat(out).hasContent("before\nduring\nafter\n");
            } finally {
                viewer.destroyForcibly();
            }
        }
    }

    @Test
    void theHostProviderRunsOnceConfigured() {
        assertThat(api.output(Request.shell("pwd").with("sandbox.provider", "host")))
                .startsWith(launcher.data().toString());
    }

    @Test
    void onAnOutsideClusterAHostPathIsASourceOnlyUnderAListedRoot() throws IOException {
        Path unlisted = Files.createDirectory(sources.resolve("unlisted"));
        Files.writeString(unlisted.resolve("file"), "unlisted");
        Files.writeString(sources.resolve("listed/file"), "listed");
        Path link = Files.createSymbolicLink(sources.resolve("listed/link"), unlisted);

        for (Path path : List.of(unlisted, link, sources.resolve("listed/../unlisted"))) {
            JsonNode error = api.run(Request.shell("cat file").with("workspace.source.url", path.toString()))
                    .path("error");
            assertThat(error.path("code").asText()).isEqualTo("unsupported");
            assertThat(error.path("message").asText()).contains("launcher.sourceRoots");
        }
        assertThat(api.output(Request.shell("cat file")
                        .with("workspace.source.url", sources.resolve("listed").toString())))
                .isEqualTo("listed");
    }

    @Test
    void queuedRunsStartByPriorityThenInOrderUnlessTheyEndFirst() throws IOException {
        try (var slot = new Gate();
                var never = new Gate()) {
            api.submit(Request.shell(slot.pass()));
            slot.awaitArrival();
            List<String> ids = Stream.of(0, -1, 5, 0, 9)
                    .map(priority -> api.submit(Request.shell("date +%s%N").with("priority", priority)))
                    .toList();
            String cancelled = api.submit(Request.shell(never.pass()).with("priority", 100));
            String overdue = api.submit(Request.shell(never.pass()).with("limits.queueSeconds", 1));
            api.cancel(cancelled);

            assertThat(api.awaitEnd(cancelled, "cancelled").has("startedAt")).isFalse();
            assertThat(api.journal(cancelled).all()).isEmpty();
            assertThat(api.awaitEnd(overdue, "failed").at("/error/code").asText())
                    .isEqualTo("queue_timeout");
            assertThat(ids).allMatch(id -> api.show(id).path("status").asText().equals("queued"));

            slot.open();
            ids.forEach(id -> api.awaitEnd(id, "succeeded"));
            assertThat(Stream.of(4, 2, 0, 3, 1)
                            .map(i -> Long.valueOf(api.stdout(ids.get(i)).text().strip()))
                            .toList())
                    .isSorted();
            assertThat(never.arrivals()).isZero();
            launcher.awaitNoSandboxes();
        }
    }
}
