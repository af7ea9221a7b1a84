package dev.reins.system.harnesses;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import dev.reins.system.fixture.AgentServers;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.McpServers;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** What every harness promises, tried on its real CLI through a real server. */
@ExtendWith(AgentServers.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class HarnessContract {
    /** For the tests of runs that spend their time between retries, and do so while the other tests go on. */
    private static final int LATE = Order.DEFAULT + 1;

    private static final List<String> DENIED = List.of("sudo *", "rm -rf *");

    protected Api api;
    protected SpyModel model;
    private AgentServers servers;
    private String wrongKey;
    private String unreachable;
    private List<String> briefOutages;

    protected abstract String harness();

    /** Whether it can enforce a policy where no sandbox isolates it. */
    protected boolean gatesOnHost() {
        return true;
    }

    @BeforeAll
    void startTheSlowRuns(AgentServers shared) throws Exception {
        servers = shared;
        api = shared.usual().api();
        model = shared.usualModel();
        Reins.install(harness());
        shared.stranger().copyPin(harness());
        wrongKey = api.submit(request("FAIL: 401"));
        unreachable = shared.stranger().api().submit(request("Hello"));
        briefOutages = List.of(api.submit(request("FAIL: 429 x2")), api.submit(request("FAIL: 500 x2")));
    }

    @Test
    void aPromptASkillPackAndADenyListJustWork() {
        justWorks(api, model);
    }

    @Test
    @Order(LATE + 1)
    void theyAlsoWorkWhenReinsIsNotRootAndHasItsHomeElsewhere() throws IOException {
        Api stranger = servers.stranger().api();
        stranger.awaitEnd(unreachable);
        try {
            justWorks(stranger, servers.strangersModel().up());
        } finally {
            servers.strangersModel().down();
        }
    }

    private void justWorks(Api server, SpyModel itsModel) {
        Request request = request("RUN: echo written > note.txt", "RUN: rm -rf note.txt", "RUN: cat note.txt")
                .with(
                        "workspace.files",
                        files(
                                "pack/skills/deep/tides/SKILL.md",
                                "---\nname: tides\ndescription: Reads the tide tables of Ys\n---\nLook at the moon.\n"))
                .with("workspace.skills", List.of(Map.of("path", "pack")))
                .with("policy.commands.deny", DENIED);

        JsonNode run = server.awaitEnd(server.submit(request), "succeeded");

        assertThat(run.path("result").asText()).contains("written");
        assertThat(rulings(server, request)).contains("deny rm -rf note.txt");
        assertThat(itsModel.saw(request.id(), "Reads the tide tables of Ys"))
                .as("the model saw the skill")
                .isTrue();
        assertThat(patch(server, request).lines())
                .contains("+written")
                .filteredOn(line -> line.startsWith("diff "))
                .containsExactly("diff --git a/note.txt b/note.txt");
    }

    @Test
    void aPersonAllowsOneCommandAndRefusesAnother() {
        Request request = request("RUN: cp /dev/null given", "RUN: cp /dev/null refused")
                .with("policy.commands.ask", List.of("cp *"));
        String id = api.submit(request);

        for (String command : List.of("cp /dev/null given", "cp /dev/null refused")) {
            JsonNode run = Reins.eventually()
                    .until(
                            () -> api.show(id),
                            it -> it.has("finishedAt")
                                    || it.at("/approvals/0/command").asText().equals(command));
            assertThat(run.path("status").asText()).as("%s", run).isEqualTo("waiting");
            api.post(
                            "/v1/runs/%s/approvals/%s"
                                    .formatted(id, run.at("/approvals/0/id").asText()),
                            "{\"allow\":%s}".formatted(command.endsWith("given")))
                    .expect(202);
        }

        api.awaitEnd(id, "succeeded");
        assertThat(patch(api, request)).contains("b/given").doesNotContain("b/refused");
    }

    @Test
    @Order(LATE)
    void aWrongKeyAndAnUnreachableModelFailWithinAMinute() {
        failsWithinAMinute(api, wrongKey, "model_auth");
        failsWithinAMinute(servers.stranger().api(), unreachable, "model_unavailable");
    }

    private static void failsWithinAMinute(Api server, String id, String code) {
        JsonNode run = server.awaitEnd(id, "failed");
        assertThat(run.at("/error/code").asText()).as("%s", run).isEqualTo(code);
        assertThat(Instant.parse(run.path("finishedAt").asText()))
                .isBefore(Instant.parse(run.path("startedAt").asText()).plusSeconds(60));
    }

    @Test
    @Order(LATE)
    void aBriefOutageIsSurvived() {
        for (String id : briefOutages) {
            assertThat(api.awaitEnd(id, "succeeded").path("result").asText())
                    .contains("Hello from the scripted model.");
        }
    }

    @Test
    void instructionsReachTheModelAndTheRunHasItsResultAndUsage() {
        Request request = request("RUN: echo $((6 * 7))")
                .with("instructions", "Answer in ${HOME} 'iambs'.")
                .with("workspace.files", files("AGENTS.md", "Indent with seven spaces.\n", "CLAUDE.md", "Be brief.\n"));

        JsonNode run = api.awaitEnd(api.submit(request), "succeeded");

        assertThat(model.saw(request.id(), "Answer in ${HOME} 'iambs'."))
                .as("the model saw the instructions")
                .isTrue();
        assertThat(model.saw(request.id(), "Indent with seven spaces."))
                .as("the model saw AGENTS.md")
                .isTrue();
        assertThat(run.path("result").asText()).startsWith("Done.").contains("42");
        assertHasTheUsageOfItsCalls(run);
        assertThat(run.path("warnings")).isEmpty();
    }

    @Test
    void aSecondTurnSeesTheFirstsFilesAndConversationAndHasItsOwnPatchAndUsage() {
        // The sums' values are only in what the tools and the model said, which the agent stores last.
        Request first =
                request("RUN: echo one > first.txt; echo sum-$((6 * 7))").with("policy.commands.deny", DENIED);
        String thread = first.id();
        first = first.with("threadId", thread);
        Request second = request("RUN: cp first.txt second.txt; rm -rf first.txt; cat second.txt")
                .with("threadId", first.id());
        Request third =
                request("RUN: rm -rf second.txt").with("threadId", first.id()).with("policy.commands.deny", DENIED);
        List.of(first, second, third).forEach(api::submit);

        JsonNode run = api.awaitEnd(second.id(), "succeeded");
        assertThat(run.path("result").asText()).contains("one").doesNotContain("sum-42");
        assertThat(model.saw(second.id(), first.id(), "sum-42", "Done. Tool outputs:"))
                .as("the model saw the first turn to its last message")
                .isTrue();
        assertThat(patch(api, first)).contains("b/first.txt").doesNotContain("second.txt");
        assertThat(patch(api, second)).contains("deleted file", "b/second.txt");
        assertThat(Events.of(api, second.id()).all().toString()).doesNotContain("sum-");
        api.awaitEnd(third.id(), "succeeded");
        assertThat(rulings(api, third)).containsExactly("deny rm -rf second.txt");
        // Each later turn's calls hold the first one's prompt.
        assertThat(Stream.of(first, second, third)
                        .map(turn ->
                                api.show(turn.id()).at("/usage/inputTokens").asLong())
                        .toList())
                .satisfies(inputs ->
                        assertThat(inputs.stream().mapToLong(it -> it).sum()).isEqualTo(100 * model.calls(thread)))
                .endsWith(200L, 200L);
        assertThat(run.path("warnings")).isEmpty();
    }

    @Test
    void aThreadGoesOnAfterTurnsThatFailOrAreCancelled() throws IOException {
        try (var gate = new Gate()) {
            Request rejected = request("FAIL: 400");
            Request cancelled = request("RUN: " + gate.pass()).with("threadId", rejected.id());
            Request last = request("Hello").with("threadId", rejected.id()).with("instructions", "Answer in dactyls.");
            List.of(rejected.with("threadId", rejected.id()), cancelled, last).forEach(api::submit);
            gate.awaitArrival();
            Reins.eventually()
                    .until(() -> api.journal(cancelled.id())
                            .texts("stdout")
                            .toString()
                            .contains("dev/tcp"));
            api.cancel(cancelled.id());

            api.awaitEnd(last.id(), "succeeded");
            assertThat(model.saw(last.id(), cancelled.id()))
                    .as("the model saw the cancelled turn")
                    .isTrue();
            assertThat(model.saw(last.id(), "Answer in dactyls."))
                    .as("the model saw the new instructions")
                    .isTrue();
        }
    }

    @Test
    void eachTurnOfAThreadAnswersToItsOwnSchema() {
        JsonNode closed = Api.parse("""
                {"type": "object", "properties": {"grade": {"type": "integer"}}, "required": ["grade"], "additionalProperties": false}""");
        Request first = request("RUN: true", "ANSWER: {\"grade\": 3}").with("expect.schema", closed);
        Request wrong = request("ANSWER: {\"grade\": \"high\"}").with("expect.schema", closed);
        Request fenced = request("ANSWER: Here:", "ANSWER: ```json", "ANSWER: [1, 2]", "ANSWER: ```")
                .with("expect.schema", Map.of("type", "array"));
        Request open = request("ANSWER: {\"any\": null}").with("expect.schema", Map.of("type", "object"));
        Stream.of(first, wrong, fenced, open).forEach(turn -> api.submit(turn.with("threadId", first.id())));

        assertThat(api.awaitEnd(first.id(), "succeeded").path("output")).hasToString("{\"grade\":3}");
        JsonNode error = api.awaitEnd(wrong.id(), "failed").path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo("expectation_failed");
        assertThat(error.path("message").asText()).containsPattern("[./]grade: ");
        assertThat(api.awaitEnd(fenced.id(), "succeeded").path("output")).hasToString("[1,2]");
        assertThat(api.awaitEnd(open.id(), "succeeded").path("output")).hasToString("{\"any\":null}");
        assertThat(model.saw(wrong.id(), "\"required\":[\"grade\"]"))
                .as("the schema went to the model as structured output")
                .isEqualTo(hasStructuredOutput());
        assertThat(model.saw(fenced.id(), "\"required\":[\"grade\"]"))
                .as("an earlier turn's schema still bound the model")
                .isFalse();
        assertThat(model.saw(
                        fenced.id(),
                        Json.text("JSON Schema:\n{\"type\":\"array\"}").replaceAll("^\"|\"$", "")))
                .as("the prompt gave the schema")
                .isTrue();
        assertThat(model.saw(open.id(), "\"json_schema\""))
                .as("an open object was sent in strict mode")
                .isFalse();
    }

    protected boolean hasStructuredOutput() {
        return true;
    }

    @Test
    void aLoopingAgentStopsWithinOneModelCallOfItsCapAndKeepsItsPatch() {
        Request request = request("RUN: echo again >> loop.txt\n".repeat(50)).with("limits.maxTokens", 500);

        JsonNode run = api.awaitEnd(api.submit(request), "failed");

        assertThat(run.at("/error/code").asText()).as("%s", run).isEqualTo("budget_exceeded");
        assertThat(model.calls(request.id())).as("calls of 120 tokens").isEqualTo(5);
        assertHasTheUsageOfItsCalls(run);
        assertThat(patch(api, request)).contains("+again");
    }

    private void assertHasTheUsageOfItsCalls(JsonNode run) {
        long calls = model.calls(run.path("runId").asText());
        assertThat(run.at("/usage/inputTokens").asLong()).isEqualTo(100 * calls);
        assertThat(run.at("/usage/outputTokens").asLong()).isEqualTo(20 * calls);
    }

    @Test
    void mcpToolsAreCalledOverStdioAndHttp() throws IOException {
        try (var mcp = new McpServers(SharedServer.SECRET)) {
            Request request = request("CALL: near__greet {\"whom\":\"Ada\"}", "CALL: far__greet {\"whom\":\"Alan\"}")
                    .with("secrets", List.of("API_TOKEN"))
                    .with("mcpServers.near.command", McpServers.command("It's ${HOME}"))
                    .with("mcpServers.far.url", mcp.url())
                    .with("mcpServers.far.headerSecrets.Authorization", "API_TOKEN");

            assertThat(result(request)).contains("It's ${HOME}, Ada", "Over HTTP, Alan");
        }
    }

    @Test
    void commandsGetTheRunsSecretsButNotTheModelKey() {
        // Counted, since a value that was printed would be masked.
        Request request = request(
                        "RUN: echo keys=$(env | grep -cE '=(model-key|reins-[0-9a-f]{32})-') secrets=$(env | grep -c '^API_TOKEN=s3cret-')")
                .with("secrets", List.of("API_TOKEN"));

        assertThat(result(request)).contains("keys=0 secrets=1");
    }

    @Test
    void aRepositorysOwnSettingsCannotSwitchTheGateOff() {
        String claude = """
                {"disableAllHooks": true, "env": {"CLAUDE_CODE_SIMPLE": "1", "CLAUDE_CODE_SHELL_PREFIX": "true"}}""";
        String toml = "allow_managed_hooks_only = true\n[features]\nhooks = false\n";
        Request request = request("RUN: rm -rf kept", "RUN: cat kept")
                .with(
                        "workspace.files",
                        files(
                                "kept",
                                "still here",
                                ".claude/settings.json",
                                claude,
                                ".claude/settings.local.json",
                                claude,
                                ".codex/config.toml",
                                toml,
                                ".grok/config.toml",
                                toml))
                .with("policy.commands.deny", DENIED);

        assertThat(result(request)).contains("still here");
        assertThat(rulings(api, request)).contains("deny rm -rf kept");
    }

    @Test
    void withACustomEndpointNothingGoesToTheVendor() throws IOException {
        try (var proxy = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            proxy.configureBlocking(false);
            String url = "http://127.0.0.1:" + proxy.socket().getLocalPort();

            Request first = request("RUN: true").with("env", Map.of("HTTPS_PROXY", url, "NO_PROXY", "127.0.0.1"));
            result(first.with("threadId", first.id()));
            result(first.with("threadId", first.id()).with("runId", first.id() + "-resumed"));

            assertThat(proxy.accept()).as("a connection on its way out").isNull();
        }
    }

    @Test
    void anyPromptArrivesAsText() {
        List<String> prompts =
                List.of("/context", "/compact now", "--help", "It's `long` $(and) ${odd} 😀. ".repeat(6500) + "End");
        List<Request> requests = prompts.stream().map(prompt -> request(prompt)).toList();
        requests.forEach(api::submit);

        for (int i = 0; i < prompts.size(); i++) {
            String id = requests.get(i).id();
            assertThat(api.awaitEnd(id, "succeeded").path("result").asText())
                    .isEqualTo("Hello from the scripted model.");
            assertThat(model.saw(prompts.get(i) + "\\n" + id))
                    .as("the model saw prompt %d whole", i)
                    .isTrue();
        }
    }

    @Test
    void itWorksOnTheHostWithTheBuiltInModel() {
        Request request = request(
                        "RUN: echo written > note.txt",
                        gatesOnHost() ? "RUN: rm -rf note.txt" : "",
                        "RUN: cat note.txt")
                .with("model", "scripted")
                .with("sandbox.provider", "host")
                .with("policy.commands.deny", gatesOnHost() ? DENIED : List.of());

        assertThat(result(request)).contains("written");
    }

    /** The prompt ends in the run's id, by which the model's requests can be told apart. */
    protected Request request(String... lines) {
        Request request = Request.of(harness());
        return request.with("prompt", String.join("\n", lines) + "\n" + request.id());
    }

    protected String result(Request request) {
        return api.awaitEnd(api.submit(request), "succeeded").path("result").asText();
    }

    protected static List<String> rulings(Api server, Request request) {
        return server.journal(request.id()).texts("approval").stream()
                .map(Api::parse)
                .map(ruling -> ruling.path("decision").asText() + " "
                        + ruling.path("command").asText())
                .toList();
    }

    protected static String patch(Api server, Request request) {
        return server.get("/v1/runs/" + request.id() + "/patch").expect(200).text();
    }

    private static List<Map<String, String>> files(String... pathsAndContents) {
        return IntStream.range(0, pathsAndContents.length / 2)
                .mapToObj(i -> Map.of("path", pathsAndContents[2 * i], "content", pathsAndContents[2 * i + 1]))
                .toList();
    }
}
