package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.Pins;
import dev.reins.harnesses.Placement;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The acp harness, with shell scripts as agents and with Grok's ACP mode. */
class AcpIT {
    @AutoClose
    private static Reins reins;

    private static Api api;
    private static Path grokPin;
    private static String vocabulary;

    @BeforeAll
    static void start() throws Exception {
        vocabulary = Files.readString(Reins.ROOT.resolve("system-tests/src/test/resources/acp-stub.sh"));
        grokPin = new PinCache(PinCache.defaultDirectory(System.getenv())).install(Pins.GROK, Duration.ofMinutes(10));
        reins = new Reins("acp")
                .config(SharedServer.BRIEF_THREADS
                        + "providers: { local: { mounts: [%s] } }".formatted(Json.text(grokPin.toString())))
                .start();
        api = reins.api();
    }

    @Test
    void noiseIsJournaledAndARepeatedResponseSendsNoSecondPrompt() {
        String id = api.submit(stub("""
                printf '%s\\n' Welcome 42 '[]' '{"id":1}'
                handshake
                say '"id":1,"result":{"protocolVersion":1}'
                say '"id":2,"result":{"sessionId":"again"}'
                ask last && message done
                finish"""));
        assertThat(api.awaitEnd(id, "succeeded").path("result").asText()).isEqualTo("done");
        assertThat(api.journal(id).texts("stdout")).startsWith("Welcome", "42", "[]", "{\"id\":1}");
        assertThat(methods(heard(id))).containsExactly("initialize", "session/new", "session/prompt", "");
    }

    @Test
    void eachRequestGetsOneReply() {
        String id = api.submit(stub("""
                handshake; ask first
                say '"id":3,"method":"fs/read_text_file"'; hear
                finish"""));
        api.awaitEnd(id, "succeeded");
        List<JsonNode> heard = heard(id);
        assertThat(heard).hasSize(5);
        assertThat(heard.get(3).at("/result/outcome/optionId").asText()).isEqualTo("aye");
        assertThat(heard.get(4).path("id").asInt()).isEqualTo(3);
        assertThat(heard.get(4).at("/error/code").asInt()).isEqualTo(-32601);
    }

    @Test
    void aSilentHandshakeTimesOut() throws IOException {
        assertFails(stub("sleep 999").with("limits.startupSeconds", 1), "startup_timeout", "acp");
        reins.awaitNoSandboxes();
    }

    @Test
    void anAgentThatNeverWaitsForRepliesIsStopped() {
        assertFails(
                stub("handshake; yes \"$(say '\"id\":0,\"method\":\"ping\"')\" | head -n 20000; sleep 999"),
                "harness_failed",
                "without waiting");
    }

    @Test
    void aServerThatTheAgentCannotTakeFailsTheRun() {
        assertFails(
                stub("handshake; finish").with("mcpServers.docs.url", "http://127.0.0.1:1/mcp"),
                "unsupported",
                "mcpServers.docs.url");
    }

    @Test
    void aLongPromptArrivesWholeAfterTheInstructions() {
        String prompt = "'a' \"b\" `c` $(d) \\ é\n".repeat(10_000);
        String id = api.submit(stub("handshake; finish").with("prompt", prompt).with("instructions", "Be brief."));
        api.awaitEnd(id, "succeeded");
        assertThat(Sha256.hex(
                        heard(id).get(2).at("/params/prompt/0/text").asText().getBytes(UTF_8)))
                .isEqualTo(Sha256.hex(("Be brief.\n\n" + prompt).getBytes(UTF_8)));
    }

    @Test
    void thePolicyJudgesTheCallThatARequestNamesAndRefusesWhatItCannotRead() {
        JsonNode run = api.awaitEnd(api.submit(stub("""
                handshake
                call allowed '"kind":"execute","rawInput":{"command":"ls"}'
                call denied '"kind":"execute","rawInput":{"command":["sh","-c","sudo ls"]}'
                call unseen '"kind":"execute","title":"ls"'
                call edit '"kind":"edit"'
                for id in allowed denied unseen edit unannounced; do ask $id && given+="$id "; done
                message "$given"
                finish""").with("policy.commands.deny", List.of("sudo *"))), "succeeded");
        assertThat(run.path("result").asText()).isEqualTo("allowed edit ");
        assertThat(run.path("warnings").toString()).contains("sudo ls", "did not show");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "rawInput":{"command":"sudo ls"} | sudo ls
            "title":"ls"                     | did not show
            """)
    void aRestrictedCommandThatRunsUnaskedFailsTheRun(String fields, String cause) {
        assertFails(
                stub("handshake; call c '\"kind\":\"execute\",%s'; complete c; sleep 999".formatted(fields))
                        .with("policy.commands.deny", List.of("sudo *")),
                "permission_denied",
                cause);
    }

    @Test
    void aTurnAndAnOpenApprovalSurviveAKillAndNothingIsSaidTwice() throws Exception {
        try (var whileDown = new Gate()) {
            String working =
                    api.submit(stub("handshake; %s; ask later && message done; finish".formatted(whileDown.pass())));
            String waiting = api.submit(stub("""
                    handshake; call push '"rawInput":{"command":"git push"}'
                    ask push && complete push && message done
                    finish""").with("policy.default", "ask"));
            whileDown.awaitArrival();
            String approval = awaitApproval(waiting, "git push");
            reins.kill();
            whileDown.open();
            reins.start();
            answer(waiting, approval, true);
            for (String id : List.of(working, waiting)) {
                assertThat(api.awaitEnd(id, "succeeded").path("result").asText())
                        .isEqualTo("done");
                assertThat(methods(heard(id))).containsExactly("initialize", "session/new", "session/prompt", "");
            }
        }
    }

    @Test
    void grokRunsWhatIsApprovedAndNotWhatIsRefused() throws IOException {
        try (var model = ScriptedModelServer.start(0)) {
            String id = api.submit(grok(model, "RUN: cp /dev/null yes.txt\nRUN: cp /dev/null no.txt")
                    .with("policy.commands.ask", List.of("cp *")));
            answer(id, awaitApproval(id, "cp /dev/null yes.txt"), true);
            answer(id, awaitApproval(id, "cp /dev/null no.txt"), false);
            JsonNode run = api.awaitEnd(id, "succeeded");
            assertThat(run.at("/usage/inputTokens").asInt()).isPositive();
            assertThat(run.path("warnings").toString()).contains("no.txt");
            assertThat(api.get("/v1/runs/" + id + "/patch").expect(200).text())
                    .contains("yes.txt")
                    .doesNotContain("no.txt");
        }
    }

    @Test
    void grokFinishesATurnAndReportsAWrongKey() throws IOException {
        try (var model = ScriptedModelServer.start(0)) {
            JsonNode run = api.awaitEnd(api.submit(grok(model, "RUN: echo $((6 * 7)) > a; cat a")), "succeeded");
            assertThat(run.path("result").asText()).contains("42");
            assertFails(grok(model, "FAIL: 401"), "model_auth", "401");
        }
    }

    @Test
    void aLoadedHistoryIsNotThisRunsAndAFailedLoadBeginsNoNewSession() {
        String load =
                "hear; say '\"id\":1,\"result\":{\"protocolVersion\":1,\"agentCapabilities\":{\"loadSession\":true}}'; hear\n";
        List<String> ids = Stream.of(
                        stub("handshake; message first; finish"),
                        stub(load + "say '\"id\":4,\"error\":{\"code\":-32603,\"message\":\"busy\"}'; hear"),
                        stub(load + "message retold; sleep 999").with("limits.startupSeconds", 2),
                        stub("handshake; finish").with("mcpServers.docs.url", "http://127.0.0.1:1/mcp"),
                        stub(load + """
                        call old '"kind":"execute","rawInput":{"command":"sudo retold"}'; complete old; message retold
                        say '"id":4,"result":null'; hear; finish""").with("policy.commands.deny", List.of("sudo *")),
                        stub("handshake; finish"))
                .map(turn -> api.submit(turn.with("threadId", "loads")))
                .toList();

        assertThat(api.awaitEnd(ids.get(1), "failed").at("/error/message").asText())
                .contains("could not load", "busy");
        assertThat(methods(heard(ids.get(1)))).containsExactly("initialize", "session/load");
        assertThat(api.awaitEnd(ids.get(2), "failed").at("/error/code").asText())
                .isEqualTo("startup_timeout");
        assertThat(api.awaitEnd(ids.get(4), "succeeded").has("result")).isFalse();
        assertThat(Events.of(api, ids.get(4)).all().toString()).doesNotContain("retold");
        assertThat(heard(ids.get(4)).subList(1, 3))
                .allMatch(call -> call.at("/params/sessionId").asText().equals("s"));
        assertThat(api.awaitEnd(ids.get(5), "succeeded").path("warnings").toString())
                .contains("cannot load");
    }

    @Test
    void grokKeepsItsSessionThoughItIsStoppedStraightAfterItsTurn() throws IOException {
        var bodies = new ConcurrentLinkedQueue<String>();
        try (var model = ScriptedModelServer.start(0, request -> {
            bodies.add(request.body().toString());
            return OptionalInt.empty();
        })) {
            api.submit(grok(model, "RUN: echo sum-$((6 * 7))").with("threadId", "grok"));
            JsonNode run = api.awaitEnd(api.submit(grok(model, "And now?").with("threadId", "grok")), "succeeded");

            assertThat(run.path("result").asText()).isEqualTo("Hello from the scripted model.");
            assertThat(run.at("/usage/inputTokens").asInt()).isEqualTo(100);
            assertThat(bodies).anyMatch(body -> body.contains("And now?") && body.contains("Done. Tool outputs:"));
        }
    }

    private static Request stub(String script) {
        return Request.of("acp").with("prompt", "Work.").with("command", List.of("bash", "-c", vocabulary + script));
    }

    /** With the grok harness's own settings, which keep it from its vendor. */
    private static Request grok(ScriptedModelServer model, String prompt) {
        Launch launch = Harnesses.require("grok")
                .launch(
                        Json.read("{}".getBytes(UTF_8), RunRequest.class),
                        new Placement("", "/tmp", "", new Placement.Model(model.baseUrl(), "scripted"), true, null));
        Map<String, String> env = new HashMap<>(launch.env());
        env.put(launch.keyVariable(), "dummy");
        env.put("CONFIG", launch.homeFiles().get(".grok/config.toml"));
        return Request.of("acp")
                .with("prompt", prompt)
                .with("env", env)
                .with(
                        "command",
                        List.of(
                                "sh",
                                "-c",
                                "export HOME=/tmp; mkdir -p ~/.grok && printf %s \"$CONFIG\" >~/.grok/config.toml && exec \"$0\" agent stdio",
                                grokPin.resolve(Pins.GROK.executable()).toString()));
    }

    /** What a stub read, which must be just what the journal says was sent. */
    private static List<JsonNode> heard(String id) {
        Entries journal = api.journal(id);
        List<JsonNode> heard = messages(journal, "stderr");
        assertThat(heard).isEqualTo(messages(journal, "stdin"));
        return heard;
    }

    private static List<JsonNode> messages(Entries journal, String kind) {
        return journal.all().stream()
                .filter(entry -> entry.path("kind").asText().equals(kind))
                .map(entry -> entry.path("text").asText() + (entry.path("more").asBoolean() ? "" : "\n"))
                .collect(Collectors.joining())
                .lines()
                .map(Api::parse)
                .toList();
    }

    private static List<String> methods(List<JsonNode> messages) {
        return messages.stream().map(message -> message.path("method").asText()).toList();
    }

    private static String awaitApproval(String id, String command) {
        JsonNode run = Reins.eventually()
                .until(
                        () -> api.show(id),
                        now -> now.has("finishedAt")
                                || now.at("/approvals/0/command").asText().equals(command));
        assertThat(run.path("status").asText()).as("the status of %s", run).isEqualTo("waiting");
        return run.at("/approvals/0/id").asText();
    }

    private static void answer(String id, String approval, boolean allow) {
        api.post("/v1/runs/%s/approvals/%s".formatted(id, approval), "{\"allow\":%s}".formatted(allow))
                .expect(202);
    }

    private static void assertFails(Request request, String code, String cause) {
        JsonNode error = api.awaitEnd(api.submit(request), "failed").path("error");
        assertThat(error.path("code").asText()).as("the code of %s", error).isEqualTo(code);
        assertThat(error.path("message").asText()).contains(cause);
    }
}
