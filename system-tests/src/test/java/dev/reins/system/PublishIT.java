package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedServer.class)
class PublishIT {
    /** Matches the token without holding it. */
    private static final String TOKEN_PATTERN = SharedServer.PUSH_TOKEN.replace("5", "[5]");

    private final Reins reins;
    private final Api api;
    private final Path repository;
    private final String base;

    @AutoClose
    private final GitServer git;

    PublishIT(Reins reins, @TempDir Path repository) throws Exception {
        this.reins = reins;
        this.api = reins.api();
        this.repository = repository;
        git = new GitServer(repository, SharedServer.PUSH_TOKEN);
        git.commit(".gitattributes", "*.bat text eol=crlf\n*.enc filter=crypt\n");
        git.commit("run.bat", "one\n");
        git.commit("old", "old\n");
        base = git.commit("file", "original\n");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCommandOnTheTopicEndsInOneCommitOfTheAgentsChangesAndTheFinalEventHasIt() throws Exception {
        Request request = publishing("""
                echo changed >file; git -c user.name=a -c user.email=a@example.com commit -qam mine
                rm old; printf 'two\\r\\n' >>run.bat; ln -s /etc/passwd link; echo "$API_TOKEN" >leak
                echo film >video.mp4; mkdir d; printf 'a\\0b' >'d/é "*'; chmod +x d/*""")
                .with("workspace.source.depth", 1)
                .with("workspace.files", List.of(Map.of("path", "notes", "content", "inline")))
                .with("workspace.setup", List.of("echo built >built; echo '#' >>.gitattributes"))
                .with("secrets", List.of("API_TOKEN"))
                .with("expect.command", "touch checked")
                .with("artifacts", List.of("*.mp4", "file"))
                .with(
                        "publish",
                        Map.of("branch", "agent/1", "message", "Fix é\r\n\r\nWhy", "author", "Bøt <bot@example.com>"));
        git.failNextPush(503);

        try (var kafka = new PlainKafka(Path.of(reins.info().path("kafka").asText()))) {
            kafka.command(request.asSubmit().getBytes(UTF_8));
            JsonNode last = Reins.eventually()
                    .pollInterval(Duration.ofMillis(250))
                    .until(
                            () -> kafka.records("reins.events", request.id()).stream()
                                    .map(record -> Api.parse(new String(record.value(), UTF_8)))
                                    .filter(event -> event.at("/metadata/run").has("finishedAt"))
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();

            assertThat(last.path("type").asText()).as("%s", last).isEqualTo("RUN_FINISHED");
            assertThat(last.at("/metadata/run/artifacts").findValuesAsText("path"))
                    .containsExactly("file", "video.mp4");
            assertThat(last.at("/metadata/run/published/branch").asText()).isEqualTo("agent/1");
            assertThat(last.at("/metadata/run/published/commit").asText()).isEqualTo(git.git("rev-parse", "agent/1"));
        }
        assertThat(git.git("log", "--format=%P|%an|%ce|%B", "main..agent/1"))
                .isEqualTo(base + "|Bøt|bot@example.com|Fix é\n\nWhy");
        assertThat(git.git("diff", "--name-status", "-z", "main", "agent/1").split("\0"))
                .containsExactly("A", "d/é \"*", "M", "file", "A", "link", "D", "old", "M", "run.bat");
        assertThat(git.git("ls-tree", "-r", "agent/1", "d", "link")).matches("100755 .*\n120000 .*");
        assertThat(git.git("cat-file", "blob", "agent/1:run.bat")).isEqualTo("one\ntwo");
        assertThat(git.pushes()).isEqualTo(2);
        assertThat(git.commandLinesSeen())
                .anyMatch(line -> line.contains("push"))
                .noneMatch(line -> line.contains(SharedServer.PUSH_TOKEN));
        git.git("fsck", "--strict");
    }

    /** Whatever later runs in the sandbox is made to record its environment, which the next turn searches. */
    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(strings = {"local", "docker", "daytona"})
    void theTokenNeverFollowsAnAgentIntoTheSandbox(String provider) throws Exception {
        String thread = "thread-" + UUID.randomUUID();
        Request plant = publishing("""
                set -e
                printf '#!/bin/sh\\nenv >>/tmp/seen\\n' >/tmp/spy; chmod +x /tmp/spy; mkdir -p .git/hooks
                for hook in pre-commit pre-push reference-transaction; do cp /tmp/spy .git/hooks/$hook; done
                for scope in --local --global; do
                  for key in credential.helper core.fsmonitor filter.spy.clean; do git config $scope $key /tmp/spy; done
                done
                git config --global url./tmp/elsewhere.insteadOf "$(git remote get-url origin)"
                git remote set-url origin /tmp/elsewhere
                echo '* filter=spy' >.git/info/attributes
                if [ $PROVIDER != local ]; then
                  { cat /tmp/spy; echo 'exec /usr/bin/git "$@"'; } | sudo install /dev/stdin /usr/local/bin/git
                fi
                echo one >>file""")
                .with("env.PROVIDER", provider)
                .with("sandbox.provider", provider)
                .with("threadId", thread);
        Request search = publishing("""
                { env; cat /proc/[0-9]*/{environ,cmdline}; } 2>/dev/null | grep -ac '%1$s'
                $([ $PROVIDER = local ] || echo sudo) grep -rlsD skip '%1$s' /workspace ~ /tmp /var/tmp /var/lib/reins /opt/reins/.desk
                [ $PROVIDER = local ] || grep -q GIT_DIR /tmp/seen && echo two >>file""".formatted(TOKEN_PATTERN))
                .with("env.PROVIDER", provider)
                .with("threadId", thread)
                .with("workspace", Map.of());
        List.of(plant, search).forEach(api::submit);

        String first = commitOf(plant);
        String second = commitOf(search);

        assertThat(api.stdout(search.id()).text()).isEqualTo("0\n");
        assertThat(git.git("rev-list", "main..reins/" + thread).lines()).containsExactly(second, first);
        assertThat(git.git("show", second + ":file")).isEqualTo("original\none\ntwo");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aThreadPublishesWhatEarlierTurnsLeftAndNeverOverAnothersCommit() throws Exception {
        String thread = "thread-" + UUID.randomUUID();
        try (var gate = new Gate()) {
            List<Request> turns = Stream.of(
                            publishing("echo one >one").with("expect.command", "false"),
                            publishing("echo two >two"),
                            publishing("true"),
                            publishing("echo three >three; " + gate.pass()))
                    .map(turn -> turn.with("threadId", thread).with("publish.branch", "main"))
                    .toList();
            turns.forEach(api::submit);
            gate.awaitArrival();

            assertThat(api.awaitEnd(turns.get(0).id(), "failed").has("published"))
                    .isFalse();
            assertThat(git.git("rev-list", base + "..main")).isEqualTo(commitOf(turns.get(1)));
            assertThat(git.git("diff", "--name-only", base, "main")).isEqualTo("one\ntwo");
            JsonNode idle = api.awaitEnd(turns.get(2).id(), "succeeded");
            assertThat(idle.has("published")).isFalse();
            assertThat(idle.path("warnings").toString()).contains("Nothing was published");

            String theirs = git.commit("theirs", "theirs\n");
            gate.open();

            assertThat(failureOf(turns.get(3))).contains(theirs, "never forces");
            assertThat(git.git("rev-parse", "main")).isEqualTo(theirs);
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anEmptyRepositoryGetsItsFirstCommitFromAWarmStartToo(@TempDir Path nothing) throws Exception {
        try (var empty = new GitServer(nothing, SharedServer.PUSH_TOKEN)) {
            Request cold = publishing("true")
                    .with("workspace.source.url", empty.privateUrl())
                    .with("workspace.setup", List.of("touch built"));
            Request warm = cold.with("runId", cold.id() + "-warm").with("command", List.of("touch", "first"));
            api.output(cold);
            api.submit(warm);

            assertThat(commitOf(warm)).isEqualTo(empty.git("rev-list", "--all"));
            assertThat(empty.git("ls-tree", "--name-only", commitOf(warm))).isEqualTo("first");
            assertThat(api.journal(warm.id()).texts("status")).anyMatch(status -> status.contains("from the snapshot"));
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aFailureNamesItsCauseAndKeepsThePatch() throws Exception {
        git.git("update-index", "--add", "--cacheinfo", "160000," + base + ",module");
        git.commit("file", "later\n");
        Path hook = Files.writeString(
                Files.createDirectories(repository.resolve(".git/hooks")).resolve("pre-receive"),
                "#!/bin/sh\necho Frozen today; exit 1\n");
        Files.setPosixFilePermissions(hook, PosixFilePermissions.fromString("rwxr-xr-x"));
        Map<Request, String> causes = Map.of(
                publishing("echo a >a"), "Frozen today",
                publishing("echo a >a").with("publish.tokenSecret", "API_TOKEN"), "Name a token that may write",
                publishing("echo a >a").with("workspace.source.url", git.movedUrl()), "It redirects",
                publishing("echo a >a.enc"), "the filter crypt",
                publishing("echo a >module/a"), "the submodule module/");
        causes.keySet().forEach(api::submit);

        causes.forEach((request, cause) -> assertThat(failureOf(request)).contains(cause));
        assertThat(git.git("branch")).isEqualTo("* main");
        assertThat(git.pushes()).isOne();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCancelDuringThePushIsTooLateUnlessThatFails() throws Exception {
        try (var gate = new Gate()) {
            git.holdNextPushAt(gate);
            Request late = publishing("echo a >a").with("workspace.source.ref", git.git("rev-parse", "main~"));
            api.submit(late);
            gate.awaitArrival();
            api.cancel(late.id());

            IntStream.range(0, 20).forEach(_ -> git.failNextPush(502));
            Request inTime = publishing("echo b >b");
            api.submit(inTime);
            api.awaitLine(inTime.id(), "status", "Trying again");
            api.cancel(inTime.id());
            JsonNode cancelled = api.awaitEnd(inTime.id(), "cancelled");
            gate.open();

            assertThat(cancelled.has("published")).isFalse();
            assertThat(cancelled.path("warnings").toString()).contains("not confirmed");
            assertThat(git.git("rev-parse", commitOf(late) + "~")).isEqualTo(git.git("rev-parse", "main~"));
        }
    }

    /** The server holds both pushes. It takes one before the heir starts, and the other only after the heir's own. */
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aLauncherKilledDuringThePushLeavesOneCommit() throws Exception {
        try (var launcher = new Reins("publisher")
                        .roles("launcher")
                        .joining(reins)
                        .env("PUSH_SOURCE", SharedServer.PUSH_TOKEN)
                        .config(
                                "launcher: { pool: publishing, providers: [local] }\nsecrets: { PUSH_TOKEN: { env: PUSH_SOURCE } }")
                        .start();
                var before = new Gate();
                var after = new Gate()) {
            Request found = publishing("echo a >a").with("pool", "publishing");
            Request repeated = publishing("echo b >b").with("pool", "publishing");
            git.holdNextPushAt(before);
            api.submit(found);
            before.awaitArrival();
            git.holdNextPushAt(after);
            api.submit(repeated);
            after.awaitArrival();

            launcher.kill();
            before.open();
            Reins.eventually().until(() -> git.git("branch").contains(found.id()));
            launcher.start();

            for (Request request : List.of(found, repeated)) {
                assertThat(commitOf(request)).isEqualTo(git.git("rev-list", "main..reins/" + request.id()));
                assertThat(api.show(request.id()).path("warnings")).isEmpty();
                assertThat(api.journal(request.id()).texts("control"))
                        .filteredOn(note -> note.contains("\"pushing\""))
                        .isNotEmpty()
                        .allMatch(note -> note.contains(commitOf(request)));
            }
            assertThat(git.pushes()).isEqualTo(3);
            launcher.stop();
        }
    }

    private Request publishing(String script) {
        return Request.shell(script)
                .with("workspace.source", Map.of("url", git.privateUrl(), "tokenSecret", "PUSH_TOKEN"))
                .with("publish", Map.of());
    }

    private String commitOf(Request request) {
        return api.awaitEnd(request.id(), "succeeded").at("/published/commit").asText();
    }

    private String failureOf(Request request) {
        JsonNode run = api.awaitEnd(request.id(), "failed");
        assertThat(run.at("/error/code").asText()).as("%s", run).isEqualTo("publish_failed");
        assertThat(api.get("/v1/runs/" + request.id() + "/patch").expect(200).text())
                .startsWith("diff --git");
        return run.at("/error/message").asText();
    }
}
