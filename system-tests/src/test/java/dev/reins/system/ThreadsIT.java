package dev.reins.system;

import static dev.reins.system.fixture.Reins.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.local.LocalProvider;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a thread keeps from run to run, with shell scripts as agents. */
class ThreadsIT {
    @AutoClose
    private static Reins reins;

    private static Api api;

    private final String thread = "thread-" + UUID.randomUUID();

    @BeforeAll
    static void start() throws IOException {
        reins = new Reins("threads")
                .env("TOKEN_SOURCE", SharedServer.SECRET)
                .config("secrets: { API_TOKEN: { env: TOKEN_SOURCE } }")
                .start();
        api = reins.api();
    }

    @Test
    void turnsShareFilesAndHomeButNotPatchesAndLeaveNoSpools() throws IOException {
        Request first = turn("echo one >a; echo %s >~/memo".formatted(thread));
        Request second = turn("cat a ~/memo; echo two >b");
        Request third = turn("ls");
        List.of(first, second, third).forEach(api::submit);

        assertThat(api.awaitEnd(third.id(), "succeeded").at("/changes/files").asInt(-1))
                .isZero();
        assertThat(api.stdout(second.id()).text()).isEqualTo("one\n" + thread + "\n");
        assertThat(patch(first)).contains("+one").doesNotContain("+two");
        assertThat(patch(second)).contains("+two").doesNotContain("+one");
        Path jobs = sandboxWithMemo().orElseThrow().resolve("jobs");
        eventually().ignoreExceptions().untilAsserted(() -> {
            try (Stream<Path> files = Files.walk(jobs, 2)) {
                assertThat(files.map(file -> file.getFileName().toString()))
                        .contains("started")
                        .doesNotContain("stdout", "stdin");
            }
        });
    }

    @Test
    void aWorkspaceIsAppliedOnceAndAnotherOnTop() {
        Request same = turn("cat log").with("workspace.setup", List.of("echo a >>log"));
        assertThat(api.output(same)).isEqualTo("a\n");
        assertThat(api.output(turn("cat log"))).isEqualTo("a\n");
        assertThat(api.output(same.with("runId", thread))).isEqualTo("a\n");

        Request other = turn("cat log new")
                .with("workspace.setup", List.of("echo b >>log"))
                .with("workspace.files", List.of(Map.of("path", "new", "content", "c\n")));
        assertThat(api.output(other)).isEqualTo("a\nb\nc\n");
        assertThat(patch(other)).isEmpty();
    }

    @Test
    void aTurnThatFailsIsCancelledOrNeverStartsKeepsTheWorkspace(@TempDir Path elsewhere) throws IOException {
        assertThat(errorOf(turn("touch failed; false"))).isEqualTo("harness_failed");
        assertThat(errorOf(turn("touch late; sleep 999").with("limits.idleSeconds", 2)))
                .isEqualTo("idle_timeout");
        try (var gate = new Gate()) {
            String id = api.submit(turn("touch cancelled; " + gate.pass()));
            gate.awaitArrival();
            api.cancel(id);
            api.awaitEnd(id, "cancelled");
        }
        assertThat(api.run(turn("true").with("workspace.source.url", elsewhere.toString()))
                        .at("/error/message")
                        .asText())
                .contains("workspace.source", "differs");
        api.awaitEnd(api.submit(turn("true").with("secrets", List.of("UNKNOWN"))), "failed");

        assertThat(api.output(turn("ls"))).isEqualTo("cancelled\nfailed\nlate\n");
    }

    @Test
    void aSandboxWhoseSetupFailedOrWasCancelledIsNeverReused() throws IOException {
        api.output(turn("echo %s >~/memo".formatted(thread)));
        assertThat(errorOf(turn("true").with("workspace.setup", List.of("touch half; false"))))
                .isEqualTo("setup_failed");
        eventually().ignoreExceptions().until(() -> sandboxWithMemo().isEmpty());
        try (var gate = new Gate()) {
            String id = api.submit(turn("true").with("workspace.setup", List.of("touch half; " + gate.pass())));
            gate.awaitArrival();
            api.cancel(id);
            api.awaitEnd(id, "cancelled");
        }

        Request afresh = turn("ls").with("workspace.setup", List.of("touch whole"));
        assertThat(api.output(afresh)).isEqualTo("whole\n");
        assertThat(api.show(afresh.id()).path("warnings").toString()).contains("started afresh");
    }

    @Test
    void aMissingSandboxFailsOneRunAndThenTheThreadStartsAfresh() throws IOException {
        api.output(turn("touch old; echo %s >~/memo".formatted(thread)));
        try (var provider = new LocalProvider(reins.data().resolve("sandboxes"), List.of(), List.of())) {
            provider.destroy(sandboxWithMemo().orElseThrow().toString());
        }

        assertThat(errorOf(turn("true"))).isEqualTo("sandbox_lost");
        assertThat(api.output(turn("touch new"))).isEmpty();
        assertThat(api.output(turn("ls"))).isEqualTo("new\n");
    }

    @Test
    void aFirstTurnThatNeverHadASandboxCostsTheNextNothing() {
        api.awaitEnd(api.submit(turn("true").with("secrets", List.of("UNKNOWN"))), "failed");

        assertThat(api.awaitEnd(api.submit(turn("true")), "succeeded").path("warnings"))
                .isEmpty();
    }

    @Test
    void settingsDoNotLingerAndSkillsFollowAChangeOfHarness() {
        String list = "cd; find . -type f -not -path './.reins/*'; cat .*/skills/tides/SKILL.md";
        Request first = skilled(stub("grok", list), "ebb")
                .with("instructions", "Be brief.")
                .with("policy.commands.deny", List.of("sudo *"))
                .with("mcpServers.docs.command", List.of("true"));
        assertThat(printedBy(first)).contains("AGENTS.md", "hooks/reins.json", "docs.sh", "ebb");

        assertThat(printedBy(skilled(stub("grok", list), "flow")))
                .contains("config.toml", "flow")
                .doesNotContain("AGENTS.md", "hooks/", "docs.sh", "ebb");

        Request changed = stub("codex", list);
        assertThat(printedBy(changed))
                .contains(".agents/skills/tides/SKILL.md", "flow")
                .doesNotContain(".grok");
        assertThat(api.show(changed.id()).path("warnings").toString()).contains("used grok", "new conversation");
    }

    @Test
    void anEarlierTurnsSecretIsMaskedButNotGiven() {
        api.output(turn("echo $API_TOKEN >kept").with("secrets", List.of("API_TOKEN")));
        api.output(turn("true"));
        Request later = turn("echo ${API_TOKEN-unset}; cat kept; cp kept copy");

        assertThat(api.output(later)).startsWith("unset\n").hasLineCount(2).doesNotContain(SharedServer.SECRET);
        assertThat(patch(later)).isEmpty();
    }

    @Test
    void twoTenantsThreadsOfOneNameAreApart() throws Exception {
        try (var ours = new Gate();
                var theirs = new Gate()) {
            api.submit(turn("touch ours; " + ours.pass()));
            ours.awaitArrival();
            for (Request request : List.of(turn("touch theirs"), turn("[ \"$(ls)\" = theirs ] && " + theirs.pass()))) {
                reins.kafka()
                        .command("{\"op\":\"submit\",\"tenant\":\"other\",\"request\":%s}"
                                .formatted(request)
                                .getBytes(UTF_8));
            }
            theirs.awaitArrival();
        }

        assertThat(api.output(turn("ls"))).isEqualTo("ours\n");
    }

    @Test
    void aThreadSurvivesAKillInMidTurn() throws Exception {
        api.output(turn("echo one >log"));
        try (var gate = new Gate()) {
            Request second =
                    turn("echo two >>log; " + gate.pass()).with("workspace.setup", List.of("echo setup >>log"));
            api.submit(second);
            gate.awaitArrival();
            reins.kill();
            gate.open();
            api = reins.start().api();

            assertThat(api.output(turn("cat log"))).isEqualTo("one\nsetup\ntwo\n");
            assertThat(patch(second).lines()).contains(" setup", "+two");
        }
    }

    @Test
    @ExtendWith(SharedServer.class)
    void anIdleThreadExpires(Reins forgetful) {
        forgetful.api().output(turn("touch old"));
        forgetful.awaitNoSandboxes();

        assertThat(forgetful.api().run(turn("ls")).at("/error/code").asText()).isEqualTo("sandbox_lost");
    }

    private Request turn(String script) {
        return Request.shell(script).with("threadId", thread);
    }

    private Request stub(String harness, String script) {
        return Request.stub(harness, script).with("threadId", thread);
    }

    private static Request skilled(Request request, String text) {
        return request.with("workspace.files", List.of(Map.of("path", "pack/tides/SKILL.md", "content", text)))
                .with("workspace.skills", List.of(Map.of("path", "pack")));
    }

    private static String printedBy(Request request) {
        api.run(request);
        return api.stdout(request.id()).text();
    }

    private static String errorOf(Request request) {
        return api.run(request).at("/error/code").asText();
    }

    private static String patch(Request request) {
        return api.get("/v1/runs/" + request.id() + "/patch").expect(200).text();
    }

    /** The one in whose HOME a turn has noted this thread's id. */
    private Optional<Path> sandboxWithMemo() throws IOException {
        for (Path sandbox : reins.sandboxes()) {
            Path memo = sandbox.resolve("home/memo");
            if (Files.exists(memo) && Files.readString(memo).contains(thread)) {
                return Optional.of(sandbox);
            }
        }
        return Optional.empty();
    }
}
