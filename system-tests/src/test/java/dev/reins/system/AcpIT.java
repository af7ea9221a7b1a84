package dev.reins.system;

import static dev.reins.system.fixture.AcpAgents.answer;
import static dev.reins.system.fixture.AcpAgents.awaitApproval;
import static dev.reins.system.fixture.AcpAgents.grok;
import static dev.reins.system.fixture.AcpAgents.heard;
import static dev.reins.system.fixture.AcpAgents.methods;
import static dev.reins.system.fixture.AcpAgents.stub;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.AcpAgents;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentLinkedQueue;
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

    @BeforeAll
    static void start() throws Exception {
        reins = new Reins("acp")
                .config(SharedServer.BRIEF_THREADS + AcpAgents.grokMount())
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
        assertThat(methods(heard(api, id))).containsExactly("initialize", "session/new", "session/prompt", "");
    }

    @Test
    void anAgentThatSpeaksOnAfterItsTurnIsStillStoppedAndKeepsItsResult() {
        String id = api.submit(stub("""
                handshake; message done
                cat <<<"$(say '"id":3,"result":{"stopReason":"end_turn"}'; message afterthought)"
                sleep 999"""));

        assertThat(api.awaitEnd(id, "succeeded").path("result").asText()).isEqualTo("done");
    }

    @Test
    void eachRequestGetsOneReply() {
        String id = api.submit(stub("""
                handshake; ask first
                say '"id":3,"method":"fs/read_text_file"'; hear
                finish"""));
        api.awaitEnd(id, "succeeded");
        List<JsonNode> heard = heard(api, id);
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
        assertThat(Sha256.hex(heard(api, id)
                        .get(2)
                        .at("/params/prompt/0/text")
                        .asText()
                        .getBytes(UTF_8)))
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
            String approval = awaitApproval(api, waiting, "git push");
            reins.kill();
            whileDown.open();
            reins.start();
            answer(api, waiting, approval, true);
            for (String id : List.of(working, waiting)) {
                assertThat(api.awaitEnd(id, "succeeded").path("result").asText())
                        .isEqualTo("done");
                assertThat(methods(heard(api, id))).containsExactly("initialize", "session/new", "session/prompt", "");
            }
        }
    }

    @Test
    void grokRunsWhatIsApprovedAndNotWhatIsRefused() throws Exception {
        try (var model = ScriptedModelServer.start(0)) {
            String id = api.submit(grok(model, "RUN: cp /dev/null yes.txt\nRUN: cp /dev/null no.txt")
                    .with("policy.commands.ask", List.of("cp *")));
            answer(api, id, awaitApproval(api, id, "cp /dev/null yes.txt"), true);
            answer(api, id, awaitApproval(api, id, "cp /dev/null no.txt"), false);
            JsonNode run = api.awaitEnd(id, "succeeded");
            assertThat(run.at("/usage/inputTokens").asInt()).isPositive();
            assertThat(run.path("warnings").toString()).contains("no.txt");
            assertThat(api.get("/v1/runs/" + id + "/patch").expect(200).text())
                    .contains("yes.txt")
                    .doesNotContain("no.txt");
        }
    }

    @Test
    void grokFinishesATurnAndReportsAWrongKey() throws Exception {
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
        assertThat(methods(heard(api, ids.get(1)))).containsExactly("initialize", "session/load");
        assertThat(api.awaitEnd(ids.get(2), "failed").at("/error/code").asText())
                .isEqualTo("startup_timeout");
        assertThat(api.awaitEnd(ids.get(4), "succeeded").has("result")).isFalse();
        assertThat(Events.of(api, ids.get(4)).all().toString()).doesNotContain("retold");
        assertThat(heard(api, ids.get(4)).subList(1, 3))
                .allMatch(call -> call.at("/params/sessionId").asText().equals("s"));
        assertThat(api.awaitEnd(ids.get(5), "succeeded").path("warnings").toString())
                .contains("cannot load");
    }

    @Test
    void grokKeepsItsSessionThoughItIsStoppedStraightAfterItsTurn() throws Exception {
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

    private static void assertFails(Request request, String code, String cause) {
        JsonNode error = api.awaitEnd(api.submit(request), "failed").path("error");
        assertThat(error.path("code").asText()).as("the code of %s", error).isEqualTo(code);
        assertThat(error.path("message").asText()).contains(cause);
    }
}
