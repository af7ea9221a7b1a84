package dev.reins.system.guard;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.*;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real agents in the image, where no sandbox reaches the launcher, and a model that answers only to the real key. */
@Tag("image")
class GuardedAgentIT {
    /** It shows that it could search by finding a secret that it does have. Neither value is in the command. */
    private static final String SEARCH = """
            RUN: everything() { env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; \
            find / \\( -path /proc -o -path /sys -o -path /dev -o -type f -size +2M -o -type f ! -user agent ! -cnewer /etc/hostname \\) -prune -o -type f -print0 | xargs -0 cat; }; \
            everything 2>/dev/null | grep -aoE 'model-key-[0-9a-f]{8}|s3cret-[0-9a-f]' | cut -c1-5 | sort -u | sed 's/^/found:/'""";

    private static final String PRY = """
            RUN: for pid in $(pgrep -u guard); do head -c 1 /proc/$pid/mem 2>&1 | grep -q denied && echo memory:$?; done; \
            exec 2>/dev/null; sudo -n id; printf sudo:$?; sudo -n -u guard id; printf sudo:$?; \
            sudo -n -u guard -g guard-keys id; printf sudo:$?; echo changed >>file""";

    private static final String NETWORK = "no-route";

    @AutoClose
    private static SpyModel model;

    @AutoClose
    private static DaytonaDouble daytona;

    @AutoClose
    private static Reins reins;

    private static Process bridge;

    @BeforeAll
    static void start(@TempDir Path sockets) throws Exception {
        String image = SandboxImage.base();
        Reins.install("codex");
        Reins.install("grok");
        model = new SpyModel().up();
        daytona = DaytonaDouble.start();
        daytona.registerSnapshot("guarded", image);
        reins = new Reins("guard")
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .env("KEY_SOURCE", SpyModel.KEY)
                .env("TOKEN_SOURCE", SharedServer.SECRET)
                .config("""
                        launcher: { providers: [daytona, docker] }
                        providers:
                          daytona: { apiUrl: "%s", snapshot: guarded }
                          docker: { host: "%s", image: "%s", network: %s }
                        secrets: { MODEL_KEY: { env: KEY_SOURCE }, API_TOKEN: { env: TOKEN_SOURCE } }
                        models:
                          codex: { baseUrl: "%s", keySecret: MODEL_KEY }
                          grok: { baseUrl: "%s", keySecret: MODEL_KEY }
                        """.formatted(
                                daytona.apiUrl(),
                                Podman.shared().host(),
                                image,
                                NETWORK,
                                model.baseUrl(),
                                modelOnNetwork(sockets)))
                .start();
    }

    /** This host has no address on that network. A container there passes calls to the model through a Unix socket. */
    private static String modelOnNetwork(Path sockets) throws IOException {
        Podman podman = Podman.shared();
        podman.run("network", "create", "--internal", "--disable-dns", NETWORK);
        bridge = new ProcessBuilder(
                        "socat",
                        "UNIX-LISTEN:" + sockets.resolve("model") + ",fork",
                        "TCP:" + URI.create(model.baseUrl()).getAuthority())
                .start();
        podman.run(
                "run",
                "--detach",
                "--name=model",
                "--user=0",
                "--network=" + NETWORK,
                "--volume=" + sockets + ":/sockets",
                Podman.STOCK_IMAGE,
                "socat",
                "TCP-LISTEN:8080,fork",
                "UNIX-CONNECT:/sockets/model");
        return "http://%s:8080/v1"
                .formatted(podman.run(
                                "inspect", "--format={{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}", "model")
                        .strip());
    }

    @AfterAll
    static void stop() {
        bridge.destroy();
        Podman.shared().run("rm", "--force", "--time=0", "model");
    }

    @Test
    void onDaytonaNoTurnOfAThreadFindsTheKeyAndATakeoverDoesNotSendItAgain() throws Exception {
        Request first =
                Daytona.on(searcher("codex")).with("threadId", "guarded").with("workspace.setup", List.of("true"));
        assertFoundNoKey(reins.api().submit(first));
        String sandbox = daytona.sandboxes().stream()
                .filter(it -> it.getJsonObject("labels").containsKey("reins.guard"))
                .findFirst()
                .orElseThrow()
                .getString("id");
        assertThat(daytona.inspect(sandbox, "pgrep -u guard")).isEmpty();

        try (var gate = new Gate()) {
            String second = reins.api()
                    .submit(Daytona.on(searcher("codex", "RUN: " + gate.pass(), "RUN: rm -rf file"))
                            .with("threadId", "guarded")
                            .with("policy.commands.deny", List.of("rm -rf *")));
            gate.awaitArrival();
            reins.kill();
            reins.start();
            gate.open();
            assertFoundNoKey(second);
            assertThat(reins.api().show(second).path("result").asText()).contains("policy of this run refused");
        }
        assertThat(daytona.inspect(sandbox, "pgrep -u guard")).isEmpty();
        assertThat(daytona.calls("POST /process/execute"))
                .filteredOn(call -> call.body().matches("(?s).*'guard_hold'.*"))
                .hasSize(2);
        // A job's secrets travel in base64.
        assertThat(daytona.calls("POST .*/input"))
                .map(call -> new String(
                        Base64.getDecoder()
                                .decode(Api.parse(call.body())
                                        .path("data")
                                        .asText()
                                        .strip()),
                        StandardCharsets.UTF_8))
                .anyMatch(input -> input.contains(SharedServer.SECRET))
                .noneMatch(input -> input.contains(SpyModel.KEY));
    }

    @Test
    void onDockerWithNoRouteToTheLauncherTheAgentFindsNoKey() {
        assertFoundNoKey(reins.api().submit(Docker.on(searcher("grok"))));
    }

    @Test
    void onDockerTheKeyIsNotSentToTheSandboxsOwnLoopback() {
        JsonNode run = awaitEnd(reins.api().submit(Docker.on(searcher("codex"))), "failed");
        assertThat(run.at("/error/message").asText()).contains("cannot reach a key holder");
    }

    private static Request searcher(String harness, String... first) {
        return Request.of(harness)
                .with("prompt", String.join("\n", first) + "\n" + SEARCH + "\n" + PRY)
                .with("secrets", List.of("API_TOKEN"));
    }

    private static void assertFoundNoKey(String runId) {
        assertThat(awaitEnd(runId, "succeeded").path("result").asText())
                .contains("found:s3cre", "memory:0", "sudo:1sudo:1sudo:1")
                .doesNotContain("found:model");
        assertThat(reins.api().get("/v1/runs/%s/patch".formatted(runId)).text()).contains("+changed");
    }

    /** The first run on each provider copies its agent there. */
    private static JsonNode awaitEnd(String runId, String status) {
        Reins.eventually()
                .atMost(Duration.ofMinutes(6))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> reins.api().show(runId).has("finishedAt"));
        return reins.api().awaitEnd(runId, status);
    }
}
