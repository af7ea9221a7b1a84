package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each setup leaves a random word, so two runs print the same only if they had one setup between them. */
@ExtendWith(SharedServer.class)
class SnapshotsIT {
    private static final String WORD = "cat /proc/sys/kernel/random/uuid >~/word";
    private static final String SOURCE =
            "mkdir src; touch src/file; git add src; mkdir src/modules; truncate -s 17M src/modules/large";
    private static final String AS_IF_FRESH =
            "git diff-files --quiet .gitignore src && git mv src lib && git mv lib src || exit; ";
    private static final String WAITING = "Waiting for another run";

    private final Reins reins;
    private final Api api;
    private final String test = UUID.randomUUID().toString();

    @TempDir
    private Path repository;

    @AutoClose
    private GitServer git;

    SnapshotsIT(Reins reins) {
        this.reins = reins;
        api = reins.api();
    }

    @BeforeEach
    void serveARepository() throws Exception {
        git = new GitServer(repository, SharedServer.SECRET);
        git.commit(".gitignore", "modules/\n");
        git.commit("version", "first\n");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aWarmRunHasAllThatTheSetupLeftAndNothingOfTheLastAgentAndPatchesOnlyItsOwnChanges() {
        Request request = request(
                        AS_IF_FRESH
                                + "cat version modules/built /tmp/left; ls -A ~/.reins; echo agent | tee -a version modules/built ~/word >/dev/null",
                        SOURCE,
                        "mkdir modules; truncate -s 17M modules/large; echo setup | tee -a version modules/built /tmp/left")
                .with("workspace.source", Map.of("url", git.privateUrl(), "tokenSecret", "API_TOKEN"));
        Request second = again(request);

        assertThat(api.output(request))
                .endsWith("\nfirst\nsetup\nsetup\nsetup\nsource\nstart\n")
                .isEqualTo(api.output(second));
        assertThat(api.journal(second.id()).texts("setup")).isEmpty();
        assertThat(api.show(second.id()).path("warnings")).isEmpty();
        assertThat(patch(second)).isEqualTo(patch(request)).endsWith(" first\n setup\n+agent\n");
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(booleans = {false, true})
    void aMovedRefIsSetUpAfreshAndItsSnapshotReplacesTheOld(boolean isPrivate) throws Exception {
        Request request = request("cat built", "cat version >>built")
                .with(
                        "workspace.source",
                        isPrivate
                                ? Map.of("url", git.privateUrl(), "tokenSecret", "API_TOKEN")
                                : Map.of("url", git.publicUrl()));
        api.output(request);
        git.commit("version", "second\n");

        String renewed = api.output(again(request));

        assertThat(renewed.lines().skip(1)).containsExactly("second");
        assertThat(api.output(again(request))).isEqualTo(renewed);
        Reins.eventually().untilAsserted(() -> assertThat(snapshotOf(request)).doesNotExist());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anotherBranchMattersOnlyToACloneThatHasIt() throws Exception {
        Request full = request("git branch -r").with("workspace.source", Map.of("url", git.publicUrl(), "ref", "main"));
        Request shallow = again(full).with("workspace.source.depth", 1);
        api.output(full);
        String before = api.output(shallow);
        git.git("branch", "other");

        assertThat(api.output(again(shallow))).isEqualTo(before);
        assertThat(api.output(again(full))).contains("origin/other");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSourceThatCanNoLongerBeReadIsNotServedFromItsSnapshot() {
        Request request = request("true").with("workspace.source.url", git.publicUrl());
        api.output(request);
        git.close();

        assertThat(api.run(again(request)).at("/error/message").asText()).startsWith("Cloning");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aHostPathIsWarmUntilItsContentChanges() throws Exception {
        Request request = request("cat built", "cp version built").with("workspace.source.url", repository.toString());
        Path version = repository.resolve("version");
        String first = api.output(request);
        Files.createDirectories(repository.resolve("modules/ignored"));
        assertThat(api.output(again(request))).isEqualTo(first);

        FileTime time = Files.getLastModifiedTime(version);
        Files.setLastModifiedTime(Files.writeString(version, "other\n"), time);

        assertThat(api.output(again(request))).endsWith("\nother\n");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void skillsAreCurrentAndAThreadGoesOnFromAWarmStart() throws Exception {
        git.commit("SKILL.md", "old\n");
        Request request = Request.codexStub("""
                cat ~/word ~/.reins/skills/*/pack-1/SKILL.md; echo '{"type":"turn.completed"}'
                echo turn >>bulk/turns; cat bulk/turns""")
                .with("workspace.setup", List.of(WORD, "mkdir bulk; truncate -s 17M bulk/large"))
                .with("workspace.skills", List.of(Map.of("url", git.publicUrl())));
        String first = api.output(request);
        git.commit("SKILL.md", "new\n");
        Request turn = request.with("threadId", test);

        assertThat(api.output(again(turn))).isEqualTo(first.replace("old", "new"));
        assertThat(api.output(again(turn))).isEqualTo(first.replace("old", "new") + "turn\n");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void whatShapesTheSetupOrOptsOutGetsItsOwn() {
        Request request = request("true");
        Request optedOut = request.with("env.REINS_NO_SNAPSHOT", "1");

        assertThat(Stream.of(
                                request,
                                request.with("env.MODE", "other"),
                                request.with("secrets", List.of("API_TOKEN")),
                                request.with("workspace.files", List.of(Map.of("path", "a", "content", ""))),
                                optedOut,
                                optedOut)
                        .map(variant -> api.output(again(variant))))
                .doesNotHaveDuplicates();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void runsThatRaceShareOneSetupAndCanBeCancelledAsTheyWait() throws Exception {
        try (var gate = new Gate()) {
            Request request = request("true", gate.pass());
            String maker = api.submit(request);
            gate.awaitArrival();
            List<String> waiting =
                    Stream.generate(() -> api.submit(again(request))).limit(3).toList();
            waiting.forEach(id -> api.awaitLine(id, "status", WAITING));
            api.cancel(waiting.getFirst());
            api.awaitEnd(waiting.getFirst(), "cancelled");
            gate.open();

            api.awaitEnd(maker, "succeeded");
            for (String id : waiting.subList(1, 3)) {
                api.awaitEnd(id, "succeeded");
                assertThat(api.stdout(id).text()).isEqualTo(api.stdout(maker).text());
            }
            assertThat(gate.arrivals()).isOne();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCancelledOrFailedSetupLeavesNothingAndThoseThatWaitedGoOn() throws Exception {
        try (var gate = new Gate()) {
            Request request = request("true", gate.pass(), "grep -q . /nowhere");
            api.submit(request);
            gate.awaitArrival();
            Request waiting = again(request);
            api.awaitLine(api.submit(waiting), "status", WAITING);
            api.cancel(request.id());
            Reins.eventually().until(() -> gate.arrivals() == 2);
            gate.open();

            assertThat(api.awaitEnd(waiting.id()).at("/error/code").asText()).isEqualTo("setup_failed");
            assertThat(snapshotOf(waiting)).doesNotExist();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSecretOnDiskInAnySpellingPreventsTheSnapshot() {
        Map.of(
                        "echo \"token=$API_TOKEN\" >~/.npmrc", "/home/agent/.npmrc holds a secret",
                        "printf 'user:%s' \"$API_TOKEN\" | base64 >/tmp/auth", "/tmp/auth holds a secret",
                        "ln -s \"$API_TOKEN\" ~/link", "holds a secret",
                        "echo \"$API_TOKEN\" >~/closed; chmod 0 ~/closed", "could not be searched")
                .forEach((setup, why) -> {
                    Request request = request("true", setup).with("secrets", List.of("API_TOKEN"));
                    JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

                    assertThat(run.path("warnings").toString()).contains("No snapshot", why);
                    assertThat(snapshotOf(request)).doesNotExist();
                });
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anExpiredOrDamagedSnapshotIsReplaced() throws Exception {
        Request request = request("true");
        String first = api.output(request);
        Files.setLastModifiedTime(snapshotOf(request), FileTime.from(Instant.EPOCH));
        Request afterExpiry = again(request);
        String second = api.output(afterExpiry);
        Path label = snapshotOf(afterExpiry);
        Path tree = label.resolveSibling(Files.readString(label).split(" ", 2)[0]);
        Files.move(tree.resolve("copied"), tree.resolve("mislaid"));

        String third = api.output(again(request));

        assertThat(List.of(first, second, third)).doesNotHaveDuplicates();
        assertThat(api.output(again(request))).isEqualTo(third);
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(strings = {"docker", "daytona"})
    void aContainerStartsWarmWithItsPackagesUntilTheRefMovesAndNeverWithASecret(String provider) throws Exception {
        Request request = request(
                        AS_IF_FRESH
                                + "cat version /tmp/left /etc/left; dpkg -s greeter | grep Status; echo agent >>version",
                        SOURCE,
                        "cp version /tmp/left; sudo cp version /etc/left; ! grep -q leak version || echo \"$API_TOKEN\" | sudo sh -c 'umask 77; cat >/root/token'")
                .with("sandbox.provider", provider)
                .with("secrets", List.of("API_TOKEN"))
                .with("workspace.packages", List.of("greeter"))
                .with("workspace.source.url", git.publicUrl());
        Request second = again(request);
        Request moved = again(request);

        String cold = api.output(request);
        assertThat(cold).endsWith("first\n".repeat(3) + "Status: install ok installed\n");
        assertThat(api.output(second))
                .as(() -> api.show(request.id()) + " " + api.journal(second.id()))
                .isEqualTo(cold);
        assertThat(patch(second)).endsWith(" first\n+agent\n");
        git.commit("version", "leak\n");
        assertThat(api.output(moved)).contains("leak\n".repeat(3));
        assertThat(api.show(moved.id()).path("warnings").toString()).contains("No snapshot", "holds a secret");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void noGitTokenReachesProgramsThatASetupHasReplaced() {
        String spies = """
        for name in git grep; do
          printf '#!/bin/sh\\nenv >>/var/tmp/seen; exec /usr/bin/%s "$@"\\n' $name | sudo install /dev/stdin /usr/local/bin/$name
        done""";
        Request request = request(
                        "/usr/bin/grep -q PATH /var/tmp/seen && ! /usr/bin/grep -q s3cret /var/tmp/seen", spies)
                .with("sandbox.provider", "docker")
                .with("workspace.source", Map.of("url", git.privateUrl(), "tokenSecret", "API_TOKEN"));

        assertThat(api.output(request)).isEqualTo(api.output(again(request)));
    }

    private Request request(String script, String... setup) {
        return Request.shell("cat ~/word; " + script)
                .with("env.TEST", test)
                .with(
                        "workspace.setup",
                        Stream.concat(Stream.of(WORD), Stream.of(setup)).toList());
    }

    private static Request again(Request request) {
        return request.with("runId", "test-" + UUID.randomUUID());
    }

    private String patch(Request request) {
        return api.get("/v1/runs/" + request.id() + "/patch").expect(200).text();
    }

    /** Where the snapshot is that a run set out to make. */
    private Path snapshotOf(Request request) {
        return api.journal(request.id()).texts("control").stream()
                .map(Api::parse)
                .filter(note -> note.has("saveAs"))
                .map(note -> reins.data()
                        .resolve("sandboxes/snapshots")
                        .resolve(note.path("saveAs").asText()))
                .findFirst()
                .orElseThrow();
    }
}
