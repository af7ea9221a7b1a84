package dev.reins.system.cli;

import static dev.reins.system.fixture.Reins.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SpyModel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a user of Daytona's lowest tier is told. The server starts while Daytona refuses it. */
class DaytonaIT {
    private static DaytonaDouble daytona;
    private static SpyModel blocked;
    private static HttpServer filter;
    private static Reins server;

    @BeforeAll
    static void start() throws Exception {
        blocked = new SpyModel().up();
        filter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        filter.createContext("/", exchange -> {
            byte[] page = "Internet is restricted on Tier 1 and Tier 2.".getBytes(UTF_8);
            try (exchange) {
                exchange.sendResponseHeaders(403, page.length);
                exchange.getResponseBody().write(page);
            }
        });
        filter.start();
        daytona = DaytonaDouble.start();
        daytona.settings().tierOne(filter.getAddress().getPort());
        var refusal = daytona.faults().on(".*").always().answer(401, "Invalid credentials");
        server = new Reins("daytona")
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .config(Daytona.config(daytona)
                        + """
                        secrets: { DAYTONA_API_KEY: { env: DAYTONA_API_KEY } }
                        models: { codex: { baseUrl: "%s" }, claude-code: { baseUrl: "http://127.0.0.1:%d" } }
                        """.formatted(blocked.baseUrl(), filter.getAddress().getPort()))
                .start();
        assertThat(server.log()).contains("Runs on the daytona provider will be refused", "Invalid credentials");
        refusal.remove();
        eventually()
                .until(() ->
                        server.api().post("/v1/runs", Request.shell("true")).status() == 202);
    }

    @AfterAll
    static void stop() throws Exception {
        try (var _ = daytona;
                var _ = blocked;
                var _ = server) {
            filter.stop(0);
            assertThat(server.log()).doesNotContain(DaytonaDouble.API_KEY);
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anAgentThatCannotReachItsModelIsToldOfTheTier() {
        assertThat(error(stub("codex", "echo 'error sending request' >&2; exit 1"), "model_unavailable"))
                .contains("cannot reach the model", "tiers 1 and 2", "error sending request");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anAgentThatRetriesForEverDoesNotHideIt() {
        assertThat(error(stub("claude-code", "while :; do echo retrying >&2; sleep 1; done"), "model_unavailable"))
                .contains("Internet is restricted", "tiers 1 and 2");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theDoctorSaysSoToo(@TempDir Path home) throws Exception {
        var cli = new Cli(home);
        cli.environment.put(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY);

        assertThat(cli.run("doctor", "--data", server.data().toString())
                        .exited(0)
                        .out())
                .containsPattern("ok +sandbox daytona")
                .containsPattern("warning +network daytona +The sandbox cannot reach the model.*tiers 1 and 2")
                .doesNotContain(DaytonaDouble.API_KEY);
        assertThat(daytona.sandboxes()).noneMatch(it -> it.getString("name").contains("doctor"));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anUnknownSnapshotAndTheKeysNameAreRefusedInPlainWords() {
        assertThat(error(Request.shell("true").with("sandbox.snapshot", "nonesuch"), "setup_failed"))
                .contains("no snapshot named nonesuch");
        assertThat(error(Request.shell("true").with("secrets", List.of(Daytona.KEY_VARIABLE)), "unsupported"))
                .contains("may not use a secret named DAYTONA_API_KEY");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSandboxThatVanishesInMidLineIsLost() {
        String run = server.api().submit(Request.shell("printf 'up\\nhal'; sleep 600"));
        server.api().awaitLine(run, "stdout", "up");

        daytona.vanish(placeOf(run));

        assertThat(server.api().awaitEnd(run, "failed").at("/error/code").asText())
                .isEqualTo("sandbox_lost");
        assertThat(server.api().stdout(run).text()).startsWith("up\nhal");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCancelEndsAnAgentThatHasLeftItsGroupAndThenItsSandbox() {
        String run = server.api().submit(Request.shell("setsid sleep 600 & echo up; sleep 600"));
        server.api().awaitLine(run, "stdout", "up");
        String place = placeOf(run);

        server.api().cancel(run);

        server.api().awaitEnd(run, "cancelled");
        eventually()
                .until(() -> daytona.sandboxes().stream()
                        .noneMatch(it -> it.getString("name").contains(place)));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCancelIsHeardWhileASandboxIsStuckStartingAndAThreadKeepsItsFiles() {
        Request first = Request.shell("echo kept >file").with("threadId", "stuck");
        server.api().output(first);
        String place = placeOf(first.id());
        daytona.stop(place);
        eventually().until(() -> stateOf(place).equals("stopped"));

        daytona.faults().stick("starting");
        try {
            String later = server.api().submit(Request.shell("rm file").with("threadId", "stuck"));
            String fresh = server.api().submit(Request.shell("true"));
            eventually()
                    .ignoreExceptions()
                    .until(() -> stateOf(place).equals("starting")
                            && stateOf(placeOf(fresh)).equals("starting"));
            for (String run : List.of(later, fresh)) {
                server.api().cancel(run);
                server.api().awaitEnd(run, "cancelled");
            }
        } finally {
            daytona.faults().unstick("starting");
        }

        assertThat(server.api().output(Request.shell("cat file").with("threadId", "stuck")))
                .isEqualTo("kept\n");
    }

    private static String stateOf(String place) {
        return daytona.sandboxes().stream()
                .filter(it -> it.getString("name").equals(place))
                .findFirst()
                .orElseThrow()
                .getString("state");
    }

    private static String placeOf(String run) {
        return server.api().journal(run).texts("control").stream()
                .map(Api::parse)
                .filter(note -> note.has("place"))
                .findFirst()
                .orElseThrow()
                .path("place")
                .asText();
    }

    private static Request stub(String harness, String script) {
        return Request.stub(harness, script).with("model", "any");
    }

    private static String error(Request request, String code) {
        JsonNode error = server.api().run(request).path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo(code);
        return error.path("message").asText();
    }
}
