package dev.reins.system.cli;

import static dev.reins.system.fixture.Reins.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.UrlText;
import dev.reins.system.fixture.Answer;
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
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedServer.class)
class ArtifactsIT {
    private final Reins reins;
    private final Api api;

    ArtifactsIT(Reins reins) {
        this.reins = reins;
        this.api = reins.api();
    }

    private static Request keeping(String script, String... patterns) {
        return Request.shell(script).with("artifacts", List.of(patterns));
    }

    private static List<String> paths(JsonNode run) {
        return run.path("artifacts").findValuesAsText("path");
    }

    private Answer get(String id, String path, String... headers) {
        return api.get("/v1/runs/" + id + "/artifacts/" + UrlText.escapePath(path), headers);
    }

    private List<Path> stored(String id) throws IOException {
        try (Stream<Path> runs = Files.list(reins.data().resolve("artifacts/default"))) {
            return runs.filter(run -> run.getFileName().toString().startsWith(id))
                    .toList();
        }
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(strings = {"local", "docker", "daytona"})
    void oddNamesComeBackAndLinksLeadNowhereElse(String provider) {
        String id = api.submit(keeping("""
                mkdir out; cd out; printf plain >../plain; ln -s ../plain inside; ln -s /etc/passwd outside; ln -s /etc etc
                mkfifo fifo; : >empty; printf odd >$'-a b+%41\\\\;?#\\né'; printf latin >$'\\xff'
                """, "/workspace/out/**").with("sandbox.provider", provider));
        JsonNode run = api.awaitEnd(id, "succeeded");

        Map<String, String> expected =
                Map.of("out/-a b+%41\\;?#\né", "odd", "out/empty", "", "out/inside", "plain", "out/%FF", "latin");
        assertThat(paths(run)).containsExactlyInAnyOrderElementsOf(expected.keySet());
        expected.forEach(
                (path, text) -> assertThat(get(id, path).expect(200).text()).isEqualTo(text));
        assertThat(run.path("warnings").toString()).contains("out/outside is a link that leads out");
        assertThat(api.get("/v1/runs/" + id + "/patch").text())
                .contains("b/plain")
                .doesNotContain("latin", "out/empty");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theyAreServedInPartsRunNothingAndGoWithTheRun() throws IOException {
        String id =
                api.submit(keeping("printf 0123456789 | tee a.MP4 a.html a.svg a.js a.pdf a.odd >/dev/null", "a.*"));
        String tag =
                '"' + api.awaitEnd(id, "succeeded").at("/artifacts/0/sha256").asText() + '"';

        Answer part = get(id, "a.MP4", "Range", "bytes=2-4", "If-Range", tag).expect(206);
        assertThat(List.of(part.text(), part.header("Content-Range"), part.header("ETag")))
                .containsExactly("234", "bytes 2-4/10", tag);
        assertThat(get(id, "a.MP4", "Range", "bytes=-3").expect(206).text()).isEqualTo("789");
        assertThat(get(id, "a.MP4", "Range", "bytes=8-99").expect(206).text()).isEqualTo("89");
        assertThat(get(id, "a.MP4", "Range", "bytes=0-1,4-5").expect(200).text())
                .hasSize(10);
        assertThat(get(id, "a.MP4", "Range", "bytes=2-", "If-Range", "\"other\"")
                        .expect(200)
                        .text())
                .hasSize(10);
        get(id, "a.MP4", "Range", "bytes=10-").problem(416, "position_past_end");
        get(id, "a.MP4", "If-None-Match", tag).expect(304);
        get(id, "b").problem(404, "not_found");
        api.withToken(null).get("/v1/runs/" + id + "/artifacts/a.js").problem(401, "unauthorized");
        Map.of(
                        "a.MP4",
                        "video/mp4 inline",
                        "a.pdf",
                        "application/pdf inline",
                        "a.html",
                        "text/html attachment",
                        "a.svg",
                        "image/svg+xml attachment",
                        "a.js",
                        "text/plain; charset=utf-8 inline",
                        "a.odd",
                        "application/octet-stream attachment")
                .forEach((path, shown) -> {
                    Answer file = get(id, path);
                    assertThat(file.header("Content-Type") + " " + file.header("Content-Disposition"))
                            .startsWith(shown);
                    assertThat(file.header("X-Content-Type-Options")).isEqualTo("nosniff");
                    assertThat(file.header("Content-Security-Policy"))
                            .startsWith(path.equals("a.pdf") ? "script-src 'none'" : "sandbox;");
                });

        Path copy = stored(id).getFirst().resolve(tag.replace("\"", ""));
        Path aside = Files.move(copy, copy.resolveSibling("aside"));
        assertThat(get(id, "a.js").problem(500, "artifact_missing")).contains("the same store");
        api.delete("/v1/runs/" + id).expect(204);
        eventually().until(() -> Files.notExists(aside.getParent()));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aPatternWithNoMatchFailsTheRunAndTheRestIsKept() {
        JsonNode run = api.run(keeping("touch a", "a", "*.mp4"));

        assertThat(run.at("/error/code").asText()).isEqualTo("expectation_failed");
        assertThat(run.at("/error/message").asText()).contains("*.mp4");
        assertThat(paths(run)).containsExactly("a");
        assertThat(api.post("/v1/runs", keeping("true", "../a")).problem(400, "invalid_request"))
                .contains("artifacts[0]");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theyAreKeptAfterAFailedCheckATimeoutAndACancel() throws IOException {
        try (var gate = new Gate()) {
            String checked =
                    api.submit(keeping("touch other", "a", "none").with("expect.command", "touch a; echo no; false"));
            String late = api.submit(keeping("sleep 600", "a")
                    .with("workspace.setup", List.of("touch a"))
                    .with("limits.idleSeconds", 1));
            String cancelled = api.submit(keeping("touch a; " + gate.pass(), "a"));
            gate.awaitArrival();
            get(cancelled, "a").problem(409, "run_not_finished");
            api.cancel(cancelled);

            assertThat(paths(api.awaitEnd(cancelled, "cancelled"))).containsExactly("a");
            assertThat(paths(api.awaitEnd(late, "failed"))).containsExactly("a");
            JsonNode run = api.awaitEnd(checked, "failed");
            assertThat(paths(run)).containsExactly("a");
            assertThat(run.at("/error/message").asText()).contains("expect.command");
            assertThat(run.path("warnings").toString()).contains("pattern none");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void whatHoldsASecretOrIsTooLargeIsNotKept() throws IOException {
        Request request = keeping("""
                touch fine "named-$API_TOKEN"; truncate -s 1T sparse; { head -c 262140 /dev/zero; echo "$API_TOKEN"; } >leak
                """, "*").with("secrets", List.of("API_TOKEN"));
        JsonNode run = api.run(request);

        assertThat(run.at("/error/code").asText()).isEqualTo("artifact_failed");
        assertThat(run.toString())
                .contains("named-*** was not kept", "leak was not kept", "maxGigabytes")
                .doesNotContain(SharedServer.SECRET);
        assertThat(paths(run)).containsExactly("fine");
        assertThat(stored(request.id()).getFirst().toFile().list())
                .containsExactly(run.at("/artifacts/0/sha256").asText());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theCommandDownloadsThemWholeAndOverNothing(@TempDir Path home) throws Exception {
        var cli = new Cli(home);
        cli.environment.put("REINS_DATA", reins.data().toString());
        String id = "cli-" + UUID.randomUUID();
        assertThat(cli.run(
                                "run",
                                "--id",
                                id,
                                "--artifact",
                                "out",
                                "--",
                                "sh",
                                "-c",
                                "mkdir out; echo a >out/a; echo b >out/b")
                        .exited(0)
                        .err())
                .contains("2 B  out/a", "artifacts " + id);
        assertThat(cli.run("artifacts", id).exited(0).out()).containsSubsequence("out/a", "out/b");

        Path mine = Files.writeString(
                Files.createDirectories(home.resolve("got/out")).resolve("b"), "mine");
        assertThat(cli.run("artifacts", id, "-o", "got").exited(2).err()).contains("--force");
        assertThat(mine).hasContent("mine");
        cli.run("artifacts", id, "out", "-o", "got", "--force").exited(0);
        assertThat(mine).hasContent("b");
        assertThat(mine.resolveSibling("a")).hasContent("a");

        Files.createSymbolicLink(home.resolve("out"), Files.createDirectory(home.resolve("elsewhere")));
        assertThat(cli.run("artifacts", id, "out/a", "--force").exited(2).err()).contains("is a link");
        Files.writeString(
                stored(id)
                        .getFirst()
                        .resolve(api.show(id).at("/artifacts/0/sha256").asText()),
                "x\n");
        assertThat(cli.run("artifacts", id, "-o", "damaged").exited(1).err()).contains("SHA-256");
        assertThat(home.resolve("damaged/out")).isEmptyDirectory();
    }
}
