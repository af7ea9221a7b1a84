package dev.reins.cli.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the workflow's own steps, with scripts in place of GitHub's and npm's services. */
class WorkflowTest {
    private final JsonNode workflow = new YAMLMapper().readTree(new File("../.github/workflows/sandbox-image.yml"));

    @TempDir
    private Path directory;

    WorkflowTest() throws IOException {}

    @Test
    void itIsStartedOnlyByHandAndOneAtATime() {
        assertThat(workflow.path("on").fieldNames()).toIterable().containsExactly("workflow_dispatch");
        assertThat(workflow.at("/concurrency/group").asText()).isEqualTo("sandbox-image");
        assertThat(workflow.at("/concurrency/cancel-in-progress").asBoolean(true))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"refs/heads/main, PUBLISH, 0", "refs/heads/side, PUBLISH, 1", "refs/heads/main, yes, 1"})
    void itNeedsMainAndTheTypedWord(String ref, String typed, int status) throws Exception {
        assertThat(run("request", Map.of("GITHUB_REF", ref, "CONFIRMATION", typed)))
                .isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "success, 0",
        "success skipped, 0",
        "success failure, 1",
        "success in_progress, 1",
        "skipped, 1",
        "'', 1"
    })
    void itNeedsGreenChecksOnTheCommit(String outcomes, int status) throws Exception {
        standIn(
                "gh",
                "case \"$*\" in *commits/abc/check-runs*) for each in %s; do echo $each test; done ;; esac"
                        .formatted(outcomes));

        assertThat(run("checks", Map.of("GITHUB_SHA", "abc", "GITHUB_REPOSITORY", "a/b")))
                .isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1"})
    void aLockThatFailsItsAuditAtModerateStopsIt(int audit, int status) throws Exception {
        Files.createDirectories(directory.resolve("image/sandbox"));
        Files.createFile(Files.createDirectories(directory.resolve("pins")).resolve("package-lock.json"));
        standIn("jq", "echo ../../pins");
        standIn("npm", "case \"$*\" in *--audit-level=moderate*) exit %d ;; *) exit 9 ;; esac".formatted(audit));

        assertThat(run("audit", Map.of("FOLDER", "image/sandbox"))).isEqualTo(status);
    }

    private void standIn(String program, String script) throws IOException {
        assertThat(Files.writeString(directory.resolve(program), "#!/bin/sh\n" + script)
                        .toFile()
                        .setExecutable(true))
                .isTrue();
    }

    private int run(String id, Map<String, String> environment) throws Exception {
        String script = workflow.at("/jobs/publish/steps")
                .valueStream()
                .filter(step -> step.path("id").asText().equals(id))
                .findFirst()
                .orElseThrow()
                .path("run")
                .asText();
        var bash = new ProcessBuilder("bash", "-eo", "pipefail", "-c", script).directory(directory.toFile());
        bash.environment().putAll(environment);
        bash.environment().merge("PATH", directory.toString(), (usual, first) -> first + ":" + usual);
        return HostCommand.run(bash, new byte[0], new TimeLimit("The step", Duration.ofMinutes(1)), "")
                .status();
    }
}
