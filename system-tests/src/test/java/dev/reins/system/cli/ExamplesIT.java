package dev.reins.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Chromium;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.GitServer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.StockClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Everything in {@code examples/}, run as its README says. */
@ExtendWith(SharedServer.class)
class ExamplesIT {
    private static final Path EXAMPLES = Reins.ROOT.resolve("examples");

    private final Reins reins;
    private final Api api;
    private final Path home;

    ExamplesIT(Reins reins, @TempDir Path home) {
        this.reins = reins;
        this.api = reins.api();
        this.home = home;
    }

    @BeforeAll
    static void installCodex() throws Exception {
        Reins.install("codex");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theFixIsPushed(@TempDir Path repository) throws Exception {
        try (var git = new GitServer(repository, SharedServer.PUSH_TOKEN)) {
            git.commit("post.md", "We recieve letters.");
            String own = Files.readString(EXAMPLES.resolve("requests/fix.yaml"))
                    .replace("acme/handbook", '"' + git.privateUrl() + '"')
                    .replace("GH_TOKEN", "PUSH_TOKEN");

            api.awaitEnd(submit(Files.writeString(home.resolve("fix.yaml"), own)), "succeeded");

            assertThat(git.git("show", "agent/spelling:post.md")).isEqualTo("We receive letters.");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theTriageHasAnOutput() throws Exception {
        JsonNode run = api.awaitEnd(submit(EXAMPLES.resolve("requests/triage.yaml")), "succeeded");

        assertThat(run.at("/output/severity").asText()).isEqualTo("high");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theRenderHasAnArtifact() throws Exception {
        String id = submit(EXAMPLES.resolve("requests/render.yaml"));
        api.awaitEnd(id, "succeeded");

        assertThat(api.get("/v1/runs/" + id + "/artifacts/out/sales.svg").text())
                .contains("<rect y='30' width='90'");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theThreadWaitsForAnApprovalAndKeepsItsWorkspace() throws Exception {
        String id = submit(EXAMPLES.resolve("requests/thread.yaml"));
        JsonNode approval = Reins.eventually().until(() -> api.show(id).at("/approvals/0"), JsonNode::isObject);
        assertThat(approval.path("command").asText()).isEqualTo("rm old.log");
        api.post("/v1/runs/" + id + "/approvals/" + approval.path("id").asText(), "{\"allow\": true}")
                .expect(202);

        assertThat(api.output(Request.shell("ls").with("threadId", "tidy"))).isEqualTo("notes.md\n");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void kcatSubmitsAndSeesTheEnd() throws Exception {
        List<String> events = run(program("bash", EXAMPLES.resolve("kcat/run.sh")))
                .lines()
                .filter(line -> line.startsWith("{"))
                .toList();

        assertThat(events.getFirst()).contains("RUN_STARTED");
        assertThat(Api.parse(events.getLast()).at("/metadata/run/result").asText())
                .contains("hello");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void thePythonServiceAnswersWithTheOutcomeOrTheRefusal() throws Exception {
        Path log = home.resolve("service.log");
        Process python = program("python3", EXAMPLES.resolve("python/service.py"))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            String url = Reins.eventually().until(() -> Files.readString(log), text -> text.endsWith("\n"));
            var service = new Api(URI.create(url.strip()), null);

            JsonNode run =
                    service.post("/greet", "RUN: echo $((6 * 7))").expect(200).json();

            assertThat(run.path("result").asText()).contains("42");
            assertThat(service.post("/greet", "RUN: echo $((6 * 7))").json()).isEqualTo(run);
            assertThat(service.post("/greet", "Another task").expect(409).text())
                    .contains("conflict");
        } finally {
            python.destroy();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theJavaConsumerGoesOnFromItsPosition() throws Exception {
        Request request = Request.shell("seq 4");
        JsonNode run = api.run(request);
        JsonNode second = api.get("/v1/runs/" + request.id() + "/journal")
                .text()
                .lines()
                .map(Api::parse)
                .filter(entry -> entry.path("text").asText().equals("2"))
                .findFirst()
                .orElseThrow();
        Path position = Files.writeString(
                home.resolve(request.id() + ".position"), second.path("seq").asText());

        String printed = run(program(
                Path.of(System.getProperty("java.home"), "bin/java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Reins.ROOT.resolve("cli/target/reins.jar"),
                EXAMPLES.resolve("java/Follow.java"),
                reins.data().resolve("kafka.properties"),
                request.id()));

        assertThat(printed.lines().filter(line -> line.matches("\\d|The run .*")))
                .containsExactly("3", "4", "The run succeeded");
        assertThat(position).hasContent(run.path("lastSeq").asText());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theStockClientHoldsAConversation() throws Exception {
        ProcessBuilder chat = StockClient.program(EXAMPLES.resolve("ag-ui/chat.mjs"));
        chat.command().addAll(List.of("RUN: echo $((6 * 7)) >note", "RUN: cat note"));

        assertThat(run(withServer(chat)).lines().toList().getLast())
                .startsWith("agent ")
                .contains("42");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void thePageFollowsARunWithItsToken() throws Exception {
        String id = api.submit(Request.codexStub("""
                echo '{"type":"item.completed","item":{"type":"agent_message","text":"<b>Working</b>"}}'
                sleep 600"""));
        String token = api.post("/v1/runs/" + id + "/tokens", "{}")
                .json()
                .path("token")
                .asText();
        ProcessBuilder visitor = Chromium.script("example.mjs");
        visitor.command()
                .addAll(List.of(
                        EXAMPLES.resolve("browser/index.html").toString(), SharedServer.ALLOWED_ORIGIN, id, token));

        assertThat(run(withServer(visitor)))
                .isEqualToNormalizingWhitespace(id + ": cancelled <b>Working</b> The run was cancelled.");
    }

    private String submit(Path file) throws IOException, InterruptedException {
        var cli = new Cli(home);
        cli.environment.put("REINS_DATA", reins.data().toString());
        return cli.run("run", "--detach", "-f", file.toString()).exited(0).out().strip();
    }

    private ProcessBuilder program(Object... command) {
        return withServer(
                new ProcessBuilder(Stream.of(command).map(Object::toString).toList()).directory(home.toFile()));
    }

    private ProcessBuilder withServer(ProcessBuilder program) {
        program.environment().keySet().retainAll(Set.of("PATH"));
        program.environment()
                .putAll(Map.of(
                        "HOME", home.toString(),
                        "PORT", "0",
                        "REINS_DATA", reins.data().toString(),
                        "REINS_URL", api.url().toString(),
                        "REINS_TOKEN", api.token()));
        return program;
    }

    private static String run(ProcessBuilder program) throws IOException, InterruptedException {
        return Exited.run(program, "").successfully();
    }
}
