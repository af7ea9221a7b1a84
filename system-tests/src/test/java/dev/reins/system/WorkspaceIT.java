package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
class WorkspaceIT {
    @TempDir
    private static Path repository;

    @AutoClose
    private static GitServer git;

    private static String firstCommit;

    private final Api api;

    WorkspaceIT(Reins reins) {
        api = reins.api();
    }

    @BeforeAll
    static void serveARepository() throws Exception {
        git = new GitServer(repository, SharedServer.SECRET);
        firstCommit = git.commit("version", "first");
        git.commit("version", "tagged");
        git.git("tag", "v1");
        git.git("switch", "--create", "feature/x");
        git.commit("version", "feature");
        git.git("switch", "main");
        git.commit("version", "latest");
    }

    @Test
    void sourceThenFilesThenSetupThenTheAgentWithItsEnvironmentAndPrompt() {
        String awkward = "it's \"$(id)\" `id` \\ é🐎\nsecond line";
        Request request = Request.shell("cat built; echo \"$GREETING\"; cat")
                .with("prompt", awkward)
                .with("env.GREETING", awkward)
                .with("workspace.source.url", git.publicUrl())
                .with(
                        "workspace.files",
                        List.of(Map.of(
                                "path",
                                "tools/build",
                                "content",
                                "#!/bin/sh\necho \"$(cat version) $GREETING\" >built\n",
                                "executable",
                                true)))
                .with("workspace.setup", List.of("tools/build", "echo prepared"));

        assertThat(api.output(request)).isEqualTo("latest " + awkward + "\n" + awkward + "\n" + awkward);
        assertThat(api.journal(request.id()).texts("setup")).containsExactly("prepared");
    }

    /** The server has no locale, as under most service managers. */
    @Test
    void fileNamesNeedNotBeAscii() {
        Request request = Request.shell("cat 'größe/🐎 a.md'")
                .with("workspace.files", List.of(Map.of("path", "größe/🐎 a.md", "content", "é")));

        assertThat(api.output(request)).isEqualTo("é");
    }

    @Test
    void aRefIsABranchATagOrACommit() {
        Map.of("feature/x", "feature", "v1", "tagged", firstCommit, "first", firstCommit.substring(0, 8), "first")
                .forEach((ref, version) -> assertThat(api.output(Request.shell("cat version")
                                .with("workspace.source", Map.of("url", git.publicUrl(), "ref", ref))))
                        .isEqualTo(version));
    }

    @Test
    void depthShortensTheHistory() {
        assertThat(api.output(Request.shell("git rev-list --count HEAD")
                        .with("workspace.source", Map.of("url", git.publicUrl(), "depth", 1))))
                .isEqualTo("1\n");
    }

    @Test
    void aTokenOpensAPrivateRepositoryAndStaysOutOfTheSandbox() {
        Request request = Request.shell(
                        "cat version; git remote -v; cat .git/config; env; grep -rs s3cre[t] . ~ /tmp; true")
                .with("workspace.source.url", git.privateUrl());

        assertThat(api.output(request.with("workspace.source.tokenSecret", "API_TOKEN")))
                .startsWith("latest")
                .contains(git.privateUrl())
                .doesNotContain("***", SharedServer.SECRET);
        assertSetupFails(request.with("runId", "no-token"), "tokenSecret");
    }

    @Test
    void aTokenIsInNoArgumentAndNoErrorWhateverTheRef() throws Exception {
        try (var other = new GitServer(Files.createDirectory(repository.resolve(".git/other")), "another token")) {
            Request refused = Request.shell("true")
                    .with("workspace.source", Map.of("url", other.privateUrl(), "tokenSecret", "API_TOKEN"));
            assertSetupFails(refused, "Authentication failed");
            assertThat(api.journal(refused.id()).toString()).doesNotContain("***", SharedServer.SECRET);
        }
        for (String ref : List.of("feature/x", "v1", firstCommit)) {
            assertThat(api.output(Request.shell("git remote -v; grep -rs s3cre[t] . ~ /tmp; true")
                            .with(
                                    "workspace.source",
                                    Map.of("url", git.privateUrl(), "ref", ref, "tokenSecret", "API_TOKEN"))))
                    .isEqualTo("origin\t%1$s (fetch)\norigin\t%1$s (push)\n".formatted(git.privateUrl()));
        }
        assertThat(git.commandLinesSeen())
                .anyMatch(line -> line.contains("remote-http"))
                .noneMatch(line -> line.contains(SharedServer.SECRET));
    }

    @Test
    void aMissingRefFailsTheSetup() {
        assertSetupFails(
                Request.shell("echo started")
                        .with("workspace.source", Map.of("url", git.publicUrl(), "ref", "nowhere")),
                "nowhere");
    }

    @Test
    void aHostPathIsASourceWhenKafkaIsEmbeddedAndIsOnlyCopied() {
        assertThat(api.output(Request.shell("cat version; echo changed >version")
                        .with("workspace.source.url", repository.toString())))
                .isEqualTo("latest");
        assertThat(repository.resolve("version")).hasContent("latest");
    }

    @Test
    void aFailedSetupCommandIsNamedAndQuotedAndNothingFollowsIt() {
        Request request = Request.shell("echo started")
                .with("workspace.setup", List.of("true", "echo no $((6 * 7)) here >&2; exit 3", "echo third"));

        assertSetupFails(request, "workspace.setup[1]", "status 3", "no 42 here");
        assertThat(api.journal(request.id()).texts("setup")).containsExactly("no 42 here");
    }

    private void assertSetupFails(Request request, String... words) {
        JsonNode error = api.run(request).path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo("setup_failed");
        assertThat(error.path("message").asText()).contains(words);
        assertThat(api.stdout(request.id()).text()).isEmpty();
    }
}
