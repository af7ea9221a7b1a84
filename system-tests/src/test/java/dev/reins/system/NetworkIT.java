package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.fixture.EchoServer;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(SharedServer.class)
class NetworkIT {
    private static final String ALLOW = "sandbox.network.allow";

    @AutoClose
    private final EchoServer listed = new EchoServer("127.0.0.2");

    @AutoClose
    private final EchoServer other = new EchoServer("127.0.0.3");

    NetworkIT() throws IOException {}

    /** The other tests' launcher is root, if they are. */
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void codexReachesTheListedHostAndNoOtherWithNoLauncherAlive() throws Exception {
        Reins.install("codex");
        try (var reins = new Reins("network").asStranger();
                var gate = new Gate();
                var after = new Gate()) {
            reins.copyPin("codex");
            String id = reins.start()
                    .api()
                    .submit(Request.codex(
                                    """
                    RUN: %s
                    RUN: curl -s %s/listed; curl -s %s; curl -s --noproxy '*' %3$s; echo direct=$?
                    RUN: %s
                    """.formatted(gate.pass(), listed.authority(), other.authority(), after.pass()))
                            .with(ALLOW, List.of(listed.authority(), gate.address(), after.address())));
            gate.awaitArrival();

            reins.kill();
            gate.open();
            after.awaitArrival();
            after.open();

            JsonNode run = reins.start().api().awaitEnd(id, "succeeded");
            assertThat(run.path("result").asText()).contains("/listed", "is not on this run's", "direct=7");
            assertThat(run.path("warnings"))
                    .singleElement()
                    .asString()
                    .contains("'agent' was kept from " + other.authority() + ". ");
            assertThat(other.calls()).isZero();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theListBindsSetupAndExpectAndOnlyTheCloneReachesTheRepository(Reins reins, @TempDir Path repository)
            throws Exception {
        try (var git = new GitServer(repository, "unused")) {
            git.commit("README", "cloned\n");
            String check = "curl -sf %s && ! curl -sf %s && ! git ls-remote origin"
                    .formatted(listed.authority(), other.authority());
            Request request = Request.shell("cat README && " + check)
                    .with("workspace.source.url", git.publicUrl())
                    .with("workspace.setup", List.of(check))
                    .with("expect.command", check)
                    .with(ALLOW, List.of(listed.authority()));

            JsonNode cold = reins.api().awaitEnd(reins.api().submit(request), "succeeded");
            JsonNode warm = reins.api()
                    .awaitEnd(reins.api().submit(request.with("runId", request.id() + "-warm")), "succeeded");

            assertThat(cold.path("warnings").toString()).contains("'setup-1'", "'agent'", "'expect'");
            assertThat(warm.path("warnings").toString()).contains("'agent'").doesNotContain("'setup-1'");
            assertThat(other.calls()).isZero();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void eachTurnOfAThreadHasItsOwnList(Reins reins) {
        Request open = Request.shell("curl -sf " + listed.authority());
        open = open.with("threadId", open.id());

        String closed =
                reins.api().submit(open.with("runId", open.id() + "-closed").with(ALLOW, List.of()));
        reins.api().submit(open);

        assertThat(reins.api().awaitEnd(closed, "failed").path("exitCode").asInt())
                .isEqualTo(7);
        reins.api().awaitEnd(open.id(), "succeeded");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anEmptyListBlocksAllOnTheDaytonaDouble(Reins reins) {
        JsonNode run = reins.api()
                .run(Daytona.on(Request.shell("curl -sf " + listed.authority())).with(ALLOW, List.of()));

        assertThat(run.path("exitCode").asInt()).isEqualTo(7);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void whatCannotBeEnforcedIsRefusedAtSubmit(Reins reins) {
        Request request = Request.shell("true").with(ALLOW, List.of(listed.authority()));

        assertThat(reins.api().post("/v1/runs", Docker.on(request)).problem(400, "unsupported"))
                .contains(ALLOW, "`sandbox.provider` to local");
        assertThat(reins.api().post("/v1/runs", Daytona.on(request)).problem(400, "unsupported"))
                .contains("port");
        assertThat(reins.api()
                        .post("/v1/runs", request.with(ALLOW, List.of("https://example.com")))
                        .problem(400, "invalid_request"))
                .contains(ALLOW + "[0]");
    }
}
