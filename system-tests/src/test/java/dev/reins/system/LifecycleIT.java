package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Every run ends, truthfully, and leaves nothing behind. */
@ExtendWith(SharedServer.class)
class LifecycleIT {
    @AutoClose
    private final Gate setup = new Gate();

    @AutoClose
    private final Gate agent = new Gate();

    private final Reins reins;
    private final Api api;

    LifecycleIT(Reins reins) throws IOException {
        this.reins = reins;
        this.api = reins.api();
    }

    @AfterEach
    void noSandboxIsLeft() {
        reins.awaitNoSandboxes();
    }

    @Test
    void aFailureQuotesStderr() {
        JsonNode run = api.run(Request.shell("echo out of luck >&2; exit 3"));

        assertThat(run.path("exitCode").asInt()).isEqualTo(3);
        assertThat(run.at("/error/code").asText()).isEqualTo("harness_failed");
        assertThat(run.at("/error/message").asText()).contains("out of luck");
    }

    @Test
    void cancelStraightAfterSubmit() {
        String id = api.submit(withSetup());
        api.cancel(id);

        api.awaitEnd(id, "cancelled");
        assertThat(agent.arrivals()).isZero();
    }

    @Test
    void cancelInSetup() throws IOException {
        String id = api.submit(withSetup());
        setup.awaitArrival();
        api.cancel(id);

        api.awaitEnd(id, "cancelled");
        setup.awaitDeath();
        assertThat(agent.arrivals()).isZero();
    }

    @Test
    void cancelWhileRunningKeepsTheLastWordsAndEndsEveryProcess() throws IOException {
        String id =
                api.submit(Request.shell("trap 'echo goodbye; exit' TERM; setsid %s & wait".formatted(agent.pass())));
        agent.awaitArrival();
        api.cancel(id);

        JsonNode run = api.awaitEnd(id, "cancelled");
        agent.awaitDeath();
        assertThat(run.has("error")).isFalse();
        assertThat(api.stdout(id).text()).isEqualTo("goodbye\n");
    }

    @Test
    void cancelAfterTheEndChangesNothing() {
        JsonNode run = api.run(Request.shell("true"));
        String id = run.path("runId").asText();
        api.cancel(id);

        assertThat(api.awaitEnd(id, "succeeded")).isEqualTo(run);
    }

    @Test
    void eachLimitEndsItsRunWithItsOwnCode() {
        Map<String, String> codes = Map.of(
                api.submit(Request.shell(agent.pass()).with("limits.timeoutSeconds", 1)), "timeout",
                api.submit(withSetup().with("limits.timeoutSeconds", 1)), "timeout",
                api.submit(withSetup().with("limits.setupSeconds", 1)), "setup_timeout");

        codes.forEach((id, code) -> {
            JsonNode run = api.awaitEnd(id, "failed");
            assertThat(run.at("/error/code").asText()).isEqualTo(code);
            assertThat(Duration.between(
                            Instant.parse(run.path("startedAt").asText()),
                            Instant.parse(run.path("finishedAt").asText())))
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
        });
    }

    @Test
    void oneIdStartsOneAgentHoweverOftenItIsSubmitted() throws Exception {
        Request request = Request.shell("echo started; " + agent.pass());
        try (var senders = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Integer> submit =
                    () -> api.post("/v1/runs", request).response().statusCode();
            for (var status : senders.invokeAll(Collections.nCopies(8, submit))) {
                assertThat(status.get()).isIn(200, 202);
            }
        }
        agent.open();
        JsonNode run = api.awaitEnd(request.id(), "succeeded");
        reins.kafka().command(request.asSubmit().getBytes(UTF_8));
        // Commands are taken in order, so the repeat has been dealt with once this has run.
        api.run(Request.shell("true"));

        assertThat(api.post("/v1/runs", request).expect(200).json()).isEqualTo(run);
        assertThat(agent.arrivals()).isOne();
        assertThat(api.stdout(request.id()).text()).isEqualTo("started\n");
    }

    private Request withSetup() {
        return Request.shell(agent.pass()).with("workspace.setup", List.of(setup.pass()));
    }
}
