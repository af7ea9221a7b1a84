package dev.reins.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class RequestOptionsTest {
    @TempDir
    Path temporary;

    private final List<String> notices = new ArrayList<>();

    private RunRequest request(List<String> words, List<String> rest, String... flags) throws IOException {
        return CommandLine.populateCommand(new RequestOptions(), flags)
                .request(
                        words,
                        rest,
                        new ByteArrayInputStream("piped\n".getBytes(UTF_8)),
                        new SourcePaths(true, notices::add),
                        temporary);
    }

    private String source(String... flags) throws IOException {
        return requireNonNull(
                        request(List.of("go"), List.of(), flags).workspace().source())
                .url();
    }

    private String directory(String name) throws IOException {
        return Files.createDirectories(temporary.resolve(name)).toRealPath().toString();
    }

    @Test
    void flagsOverrideTheFileAndLeaveTheRest() throws IOException {
        Files.writeString(
                temporary.resolve("r.yaml"),
                "prompt: old\nmodel: a\nlabels: {x: '1', y: '2'}\nlimits: {setupSeconds: 5}\n");
        RunRequest request =
                request(List.of("-"), List.of(), "-f", "r.yaml", "--model", "b", "--label", "x=a=b", "--timeout", "2m");

        assertThat(List.of(request.harness(), request.model(), request.prompt()))
                .containsExactly("codex", "b", "piped\n");
        assertThat(request.labels()).isEqualTo(Map.of("x", "a=b", "y", "2"));
        assertThat(request.limits().timeoutSeconds()).isEqualTo(120);
        assertThat(request.limits().setupSeconds()).isEqualTo(5);
        assertThat(request.runId()).startsWith("run-");
    }

    @Test
    void wordsAfterTheDashesAreACommandUnlessTheHarnessHasItsOwn() throws IOException {
        assertThat(request(List.of(), List.of("ls", "-l")).command()).containsExactly("ls", "-l");
        assertThat(request(List.of(), List.of("--help me"), "--harness", "codex")
                        .prompt())
                .isEqualTo("--help me");
    }

    @Test
    void aPathInAFileIsRelativeToThatFile() throws IOException {
        String project = directory("requests/project");
        Files.writeString(temporary.resolve("requests/r.yaml"), "workspace: {source: {url: project}}");

        assertThat(source("-f", "requests/r.yaml")).isEqualTo(project);
    }

    @Test
    void anExistingDirectoryWinsOverGitHub() throws IOException {
        assertThat(source("--repo", "acme/api")).isEqualTo("acme/api");
        String local = directory("acme/api");
        assertThat(source("--repo", "acme/api")).isEqualTo(local);
    }

    @Test
    void aSubdirectoryMeansItsCheckout() throws IOException {
        directory("app/src/main");
        Files.writeString(temporary.resolve("app/.git"), "gitdir: elsewhere");

        assertThat(source("--repo", "app/src/main")).isEqualTo(directory("app"));
        assertThat(notices).singleElement().asString().contains(directory("app"));
    }

    @ParameterizedTest
    @CsvSource({
        "--repo,./nowhere,not a directory",
        "--ref,main,--repo",
        "--timeout,soon,--timeout",
        "--harness,codx,codex",
        "--id,a/b,runId",
        "-f,no.yaml,no such file"
    })
    void aTypoIsRefusedByName(String flag, String value, String mention) {
        assertThatThrownBy(() -> request(List.of("go"), List.of(), flag, value))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(mention);
    }

    @Test
    void withAModelTheWordsAfterTheDashesAreAPrompt() throws IOException {
        RunRequest request = request(List.of(), List.of("say hi"), "--model", "scripted");
        assertThat(List.of(request.harness(), request.prompt())).containsExactly("codex", "say hi");
        assertThat(request.command()).isEmpty();
    }
}
