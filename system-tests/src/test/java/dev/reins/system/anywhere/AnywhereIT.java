package dev.reins.system.anywhere;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.launcher.SandboxNames;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.schemas.RunKey;
import dev.reins.system.fixture.AcpAgents;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same requests on `docker` and on the Daytona double. The server is killed once, before the tests look at the outcome. */
class AnywhereIT {
    private static final List<String> AGENTS = List.of("grok", "codex");
    private static final String SKILL = "Tunes the flux capacitor";

    @AutoClose
    private static Stage stage;

    @AutoClose
    private static GitServer pack;

    private static Api api;
    private static final Map<String, String> ACCEPTANCE = new HashMap<>();
    private static final Map<Venue, String> HALF_MADE = new HashMap<>();
    private static SandboxNames names;

    @BeforeAll
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    static void killTheLauncherUnderFourAgentsAndTwoNewSandboxes(@TempDir Path repository) throws Exception {
        for (String agent : AGENTS) {
            Reins.install(agent);
        }
        pack = new GitServer(repository, "unused");
        Files.createDirectories(repository.resolve("skills/tools/flux"));
        pack.commit("skills/tools/flux/SKILL.md", "---\nname: flux\ndescription: %s\n---\nTurn it.\n".formatted(SKILL));

        stage = new Stage();
        api = stage.reins.api();

        for (Venue venue : stage.venues()) {
            for (String agent : AGENTS) {
                ACCEPTANCE.put(
                        agent + " on " + venue, api.submit(venue.stock(acceptance(agent, agent + " on " + venue))));
            }
        }
        onceCopiedIn()
                .untilAsserted(() -> ACCEPTANCE.forEach((name, id) -> {
                    JsonNode run = api.show(id);
                    if (run.has("finishedAt")) {
                        throw new IllegalStateException(name + " ended early: " + run);
                    }
                    assertThat(stage.modelSaw(name, Stage.HOLD))
                            .as(() -> name + " is at work: " + api.journal(id))
                            .isTrue();
                }));
        for (Venue venue : stage.venues()) {
            HALF_MADE.put(venue, api.submit(venue.bare(Request.shell("echo adopted"))));
        }
        Reins.eventually().until(() -> stage.preparation.arrivals() >= HALF_MADE.size());
        names = Sandboxes.like(api, HALF_MADE.get(stage.docker)).names();

        stage.reins.kill();
        stage.releaseModel();
        stage.preparation.open();
        for (Venue venue : stage.venues()) {
            try (SandboxProvider provider = venue.connect()) {
                provider.create(orphan(), FencingToken.FIRST);
                provider.create(foreign(), FencingToken.FIRST);
            }
        }
        Reins.eventually()
                .untilAsserted(() -> assertThat(ACCEPTANCE.keySet())
                        .as("those that work on alone")
                        .allMatch(name -> stage.modelSaw(name, "1_2_3")));
        api = stage.reins.start().api();
    }

    private static Request acceptance(String agent, String name) {
        return Request.of(agent)
                .with("prompt", """
                        RUN: echo before >>note.txt; echo %s held-$((6 * 7))
                        RUN: echo meanwhile >>note.txt; seq -s _ 3
                        RUN: rm -rf /
                        RUN: echo "after, as $(id -un) in $PWD" >>note.txt""".formatted(name))
                .with("workspace.skills", List.of(Map.of("url", pack.publicUrl())))
                .with("policy.commands.deny", List.of("rm -rf /"));
    }

    /** The first run on a machine also compresses each agent. */
    private static ConditionFactory onceCopiedIn() {
        return Reins.eventually().atMost(Duration.ofMinutes(4)).pollInterval(Duration.ofMillis(200));
    }

    private static String orphan() {
        return names.of(RunKey.of("never-submitted"));
    }

    private static String foreign() {
        return new SandboxNames("reins-000000000000-").of(RunKey.of("never-submitted"));
    }

    static List<Venue> venues() {
        return stage.venues();
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @ValueSource(strings = {"grok on daytona", "codex on daytona", "grok on docker", "codex on docker"})
    void aRealAgentOnAStockImageSeesItsSkillWritesItsFilesAndOutlivesItsLauncher(String name) {
        String id = ACCEPTANCE.get(name);
        JsonNode run = api.awaitEnd(id, "succeeded");

        assertThat(patch(id)).endsWith("@@ -0,0 +1,3 @@\n+before\n+meanwhile\n+after, as daytona in /workspace\n");
        assertThat(run.at("/changes/files").asInt()).isOne();
        assertThat(stage.modelSaw(name, SKILL)).isTrue();
        assertThat(api.journal(id).spanning(0, run.path("lastSeq").asLong()).texts("approval"))
                .filteredOn(ruling -> !ruling.contains("\"allow\""))
                .singleElement()
                .asString()
                .contains("deny", "rm -rf /");
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @MethodSource("venues")
    void aHalfMadeSandboxIsAdoptedAnOrphanRemovedAndAnothersLeftAlone(Venue venue) {
        String id = HALF_MADE.get(venue);
        api.awaitEnd(id, "succeeded");
        assertThat(api.stdout(id).text()).isEqualTo("adopted\n");

        venue.awaitGone(stage.sandboxOf(id));
        venue.awaitGone(orphan());
        assertThat(venue.sandboxes()).contains(foreign());
        venue.remove(foreign());
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @MethodSource("venues")
    void aSandboxThatGoesInMidLineEndsItsRun(Venue venue) {
        String id = api.submit(venue.stock(Request.shell("printf 'whole\\nhalf'; sleep 600")));
        api.awaitLine(id, "stdout", "whole");

        venue.remove(stage.sandboxOf(id));

        assertFailed(api.awaitEnd(id), "sandbox_lost");
        assertThat(api.stdout(id).text()).startsWith("whole\n");
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @MethodSource("venues")
    void aCancelInSetupOrStraightAfterTheSubmitNeverStartsTheAgent(Venue venue) throws IOException {
        try (var agent = new Gate()) {
            List<String> ids = new ArrayList<>();
            for (String setup : List.of("echo begun; sleep 600", "sleep 600")) {
                ids.add(api.submit(venue.stock(Request.shell(agent.pass()).with("workspace.setup", List.of(setup)))));
            }
            api.cancel(ids.getLast());
            api.awaitLine(ids.getFirst(), "setup", "begun");
            api.cancel(ids.getFirst());

            for (String id : ids) {
                api.awaitEnd(id, "cancelled");
                venue.awaitGone(names.of(RunKey.of(id)));
            }
            assertThat(agent.arrivals()).isZero();
        }
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @MethodSource("venues")
    void packagesComeBeforeTheSourceAndARepeatedSubmitStartsOneAgent(Venue venue) throws Exception {
        try (var agent = new Gate();
                var clients = Executors.newVirtualThreadPerTaskExecutor()) {
            agent.open();
            Request request = venue.stock(Request.shell(agent.pass() + "; cat said; greet; id -un")
                    .with("workspace.packages", List.of("greeter"))
                    .with("workspace.source.url", pack.publicUrl())
                    .with("workspace.setup", List.of("greet >/workspace/said")));
            Callable<Answer> submit = () -> api.post("/v1/runs", request);
            for (var answer : clients.invokeAll(List.of(submit, submit))) {
                assertThat(answer.get().json().path("runId").asText()).isEqualTo(request.id());
            }
            api.awaitEnd(request.id(), "succeeded");
            submit.call().expect(200);

            assertThat(api.stdout(request.id()).text()).isEqualTo("greetings\ngreetings\ndaytona\n");
            assertThat(String.join("\n", api.journal(request.id()).texts("status")))
                    .containsSubsequence("Installing greeter", "Cloning");
            assertThat(agent.arrivals()).isOne();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void whatAnImageLacksIsNamedWithItsRemedy() {
        Request any = Request.shell("true");
        String bareAptGet = api.submit(stage.daytona.stock(any.with("workspace.setup", List.of("apt-get update"))));
        String misspelt =
                api.submit(stage.docker.stock(Request.shell("true").with("workspace.packages", List.of("gree.er"))));
        String noGit =
                api.submit(stage.docker.bare(Request.shell("true").with("workspace.source.url", pack.publicUrl())));
        String noRoot =
                api.submit(stage.daytona.bare(Request.shell("true").with("workspace.packages", List.of("greeter"))));

        assertFailed(
                api.awaitEnd(bareAptGet),
                "setup_failed",
                "Name the packages in workspace.packages",
                "Permission denied");
        assertFailed(api.awaitEnd(misspelt), "setup_failed", "Check the names", "Unable to locate package gree.er");
        assertFailed(api.awaitEnd(noGit), "setup_failed", "Add git and ca-certificates to workspace.packages");
        assertFailed(api.awaitEnd(noRoot), "unsupported", "sudo");
    }

    @Test
    @Execution(CONCURRENT)
    void slashWorkspaceWorksOnAnImageThatHasNoneAndGivesNoRoot() {
        Request request = Request.of("exec")
                .with("command", List.of("/workspace/bin/agent"))
                .with("env.DATA", "/workspace/made")
                .with(
                        "workspace.files",
                        List.of(Map.of(
                                "path", "/workspace/bin/agent",
                                "content", "#!/bin/sh\ntest ! -e /workspace && cat \"$DATA\" && pwd",
                                "executable", true)))
                .with("workspace.setup", List.of("cd / && echo ~/workspace >\"/workspace/made\""))
                .with("expect.command", "cd / && test -s /workspace/made");

        assertThat(api.output(stage.daytona.bare(request))).isEqualTo("/home/daytona/workspace\n".repeat(2));
    }

    @Test
    @Execution(CONCURRENT)
    void whatAProviderCannotHonourIsRefusedAtSubmit() {
        Map.of(
                        Request.codex("Hello"), "`model: scripted` .* daytona .* docker or local.",
                        Docker.on(stage.daytona.stock(Request.shell("true"))),
                                "`sandbox.snapshot` .* docker .* daytona.",
                        Request.shell("true")
                                        .with("sandbox.provider", "local")
                                        .with("workspace.packages", List.of("jq")),
                                "`workspace.packages` .* local .* daytona or docker.")
                .forEach((request, message) -> assertThat(
                                api.post("/v1/runs", request).problem(400, "unsupported"))
                        .matches(message));
    }

    @ParameterizedTest
    @Execution(CONCURRENT)
    @Tag("long")
    @ValueSource(strings = {"claude-code", "codex-acp"})
    void anAgentInAContainerWaitsForApprovalAndIsDeniedTheSudoThatSetupUsed(String agent) throws Exception {
        Reins.install(agent);
        String id = api.submit(Docker.on(Request.codex("RUN: sudo touch by-root\nRUN: cp setup.txt approved.txt"))
                .with("harness", agent)
                .with("workspace.setup", List.of("sudo -n id -un >setup.txt"))
                .with("policy.commands", Map.of("deny", List.of("sudo *"), "ask", List.of("cp *"))));

        onceCopiedIn().until(() -> !api.show(id).path("status").asText().matches("queued|preparing"));
        AcpAgents.answer(api, id, AcpAgents.awaitApproval(api, id, "cp setup.txt approved.txt"), true);

        assertThat(api.awaitEnd(id, "succeeded").at("/changes/files").asInt()).isOne();
        assertThat(patch(id)).contains("+++ b/approved.txt").endsWith("+root\n");
    }

    @Test
    @Execution(CONCURRENT)
    void theScriptedModelIsReachedFromAContainerWithANetworkOfItsOwn() throws Exception {
        Podman engine = Podman.shared();
        engine.run("network", "create", "anywhere");
        try (var launcher = new Reins("anywhere-bridged")
                .roles("launcher")
                .joining(stage.reins)
                .config("""
                        launcher: { pool: bridged, providers: [docker] }
                        providers: { docker: { host: "%s", image: "%s", network: anywhere } }
                        """.formatted(engine.host(), Podman.STOCK_IMAGE))
                .start()) {
            JsonNode run = api.run(
                    Request.codex("RUN: grep base_url ~/.codex/config.toml").with("pool", "bridged"));

            assertThat(run.path("result").asText())
                    .as("%s\n%s", run, launcher.log())
                    .contains("http://")
                    .doesNotContain("127.0.0.1");
        }
    }

    private static String patch(String runId) {
        return api.get("/v1/runs/" + runId + "/patch").expect(200).text();
    }

    private static void assertFailed(JsonNode run, String code, String... words) {
        assertThat(run.at("/error/code").asText()).as("%s", run).isEqualTo(code);
        assertThat(List.of(words)).allMatch(run.at("/error/message").asText()::contains, run.toString());
    }
}
