package dev.reins.system.deploy;

import static dev.reins.system.fixture.Reins.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.Pins;
import dev.reins.launcher.pins.PinCache;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.LocalImages;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Builds the image and uses the stack as docs/deploy.md says. Run by bin/test-deploy. */
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class ComposeTrial {
    private static final Podman ENGINE = Podman.shared();

    private static Stack stack;
    private static Api api;

    @BeforeAll
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    static void up() throws Exception {
        LocalImages.buildMaven();
        stack = new Stack();
        stack.compose("up", "--detach", "--wait");
        api = stack.api();
    }

    @AfterAll
    static void down() throws IOException {
        if (stack != null) {
            stack.close();
            assertThat(ENGINE.run("ps", "--all", "--quiet")).isEmpty();
        }
    }

    @Test
    void theRealCodexDoesAScriptedRun() throws Exception {
        // The trial has no network, so the harness comes from this machine's cache.
        Path codex = new PinCache(PinCache.defaultDirectory(System.getenv()))
                .installed(Pins.CODEX)
                .orElseThrow();
        ENGINE.run("cp", codex.toString(), Stack.container("launcher-1") + ":/var/cache/reins/");

        assertThat(stack.compose(
                        "exec", "-T", "gateway", "reins", "run", "--model", "scripted", "RUN: echo $((6 * 7))"))
                .contains("42");
        awaitNoSandboxes();
    }

    @Test
    void onlyTheGatewayAndSignedLinksArePublishedAndNobodyIsRoot() throws Exception {
        assertThat(ENGINE.run("ps", "--format={{.Ports}}").lines().filter(line -> !line.isBlank()))
                .containsExactlyInAnyOrder(
                        "127.0.0.1:7420->7420/tcp", "127.0.0.1:7431->7422/tcp", "127.0.0.1:7432->7422/tcp");
        api.withToken(null).get("/v1/runs").expect(401);
        for (String service : Stack.SERVICES) {
            assertThat(stack.compose("exec", "-T", service, "id", "-un")).isEqualTo("reins\n");
        }
    }

    @Test
    void aSandboxHasNoCredentialsAndNoNameForKafka() throws Exception {
        String seen = api.output(Request.shell("""
                env
                for path in /broker /var/lib/reins/kafka.properties /var/run/docker.sock; do test -e $path && echo "has $path"; done
                getent hosts kafka >/dev/null || echo kafka is unknown
                """));

        assertThat(seen).contains("kafka is unknown").doesNotContain("has /", "OPENAI_API_KEY", api.token());
        awaitNoSandboxes();
    }

    @Test
    void aRunAndItsKeyHolderOutliveTheContainerOfTheirLauncher() throws Exception {
        // With one launcher up, the run's owner is known.
        stack.compose("stop", "launcher-2");
        String id = api.submit(Request.codexStub("""
                url=$(sed -n 's/^base_url = "\\(.*\\)"/\\1/p' ~/.codex/config.toml)
                call() { until curl -fso /dev/null -m 5 -H "Authorization: Bearer $REINS_MODEL_KEY" -d {} $url/responses; do sleep 0.1; done; }
                call; echo before; until test -e /tmp/go; do sleep 0.1; done; call; echo after
                echo '{"type":"turn.completed"}'
                """));
        api.awaitLine(id, "stdout", "before");
        stack.compose("up", "--detach", "--wait");

        stack.compose("kill", "launcher-1");
        ENGINE.run("exec", sandboxes().getFirst(), "touch", "/tmp/go");

        assertThat(api.awaitEnd(id, "succeeded").at("/usage/inputTokens").asLong())
                .isEqualTo(200);
        assertThat(api.stdout(id).text()).startsWith("before\nafter\n");
        assertThat(stack.compose("ps", "--services", "--status=running")).doesNotContain("launcher-1");
        awaitNoSandboxes();
        stack.compose("up", "--detach", "--wait");
    }

    @Test
    void everyRoleIsUnhealthyWithoutKafkaAndRecoversWithIt() throws Exception {
        stack.compose("stop", "kafka");
        for (String service : Stack.SERVICES) {
            eventually().until(() -> stack.check(service).status() != 0);
        }

        stack.compose("start", "kafka");

        for (String service : Stack.SERVICES) {
            eventually()
                    .atMost(Duration.ofMinutes(3))
                    .until(() -> stack.check(service).status() == 0);
        }
        assertThat(api.output(Request.shell("echo again"))).isEqualTo("again\n");
        awaitNoSandboxes();
    }

    @Test
    void runsAndTheTokenOutliveTheContainers() throws Exception {
        Request request = Request.shell("echo kept");
        api.output(request);
        awaitNoSandboxes();

        stack.compose("down");
        stack.compose("up", "--detach", "--wait");

        assertThat(api.stdout(request.id()).text()).isEqualTo("kept\n");
    }

    private static List<String> sandboxes() {
        List<String> ours = Stack.SERVICES.stream().map(Stack::container).toList();
        return ENGINE.run("ps", "--all", "--format={{.Names}}")
                .lines()
                .filter(name -> !ours.contains(name))
                .toList();
    }

    private static void awaitNoSandboxes() {
        eventually()
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> assertThat(sandboxes()).isEmpty());
    }
}
