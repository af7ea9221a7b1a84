package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Sha256;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs end truthfully and never hang, whatever the agent does. Tests that mostly wait run side by side. */
@ExtendWith(SharedServer.class)
class VerdictsIT {
    private static final String CODEX_START = print("{'type':'thread.started','thread_id':'t'}");
    private static final String CODEX_END =
            print("{'type':'turn.completed','usage':{'input_tokens':1,'output_tokens':2}}");
    private static final String CLAUDE_START = print("{'type':'system','subtype':'init','session_id':'s'}");
    private static final String TOOL =
            "{'type':'item.%s','item':{'id':'c','type':'command_execution','command':'make','status':'completed','exit_code':0}}";
    private static final String TOOL_START = print(TOOL.formatted("started"));
    private static final String TOOL_END = print(TOOL.formatted("completed"));

    private final Api api;

    VerdictsIT(Reins reins) {
        api = reins.api();
    }

    @Test
    void anErrorWithExitZeroFails() {
        JsonNode run = api.run(Request.stub("claude-code", CLAUDE_START + claudeResult(true, "The disk is on fire")));

        assertThat(failure(run, "harness_failed")).contains("The disk is on fire");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancelled", "Cancelled"})
    void aTurnThatTheAgentCancelledItselfIsARefusal(String reason) {
        failure(
                api.run(Request.stub("grok", print("{'type':'end','stopReason':'%s'}".formatted(reason)))),
                "permission_denied");
    }

    @Test
    void retryNoticesAreWarnings() {
        JsonNode run = succeeded(Request.codexStub(print("{'type':'error','message':'Retrying 1'}")
                + print("{'type':'error','message':'Retrying 2'}")
                + CODEX_END));

        assertThat(run.path("warnings")).extracting(JsonNode::asText).containsExactly("Retrying 1", "Retrying 2");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aLaterResultAndItsFileAreKept() {
        Request request = Request.stub(
                "claude-code",
                CLAUDE_START + claudeResult(false, "first") + "sleep 3; echo late >late.txt\n"
                        + claudeResult(false, "second"));

        assertThat(succeeded(request).path("result").asText()).isEqualTo("second");
        assertThat(api.get("/v1/runs/%s/patch".formatted(request.id()))
                        .expect(200)
                        .text())
                .contains("+late");
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex", "grok", "claude-code", "codex-acp"})
    void anAgentThatPrintsNoJsonIsQuoted(String harness) {
        JsonNode run = api.run(Request.stub(harness, "echo 'unknown flag --x' >&2; exit 1"));

        assertThat(failure(run, "harness_failed")).contains("unknown flag --x");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anAgentThatLingersAndIgnoresTermHasStillSucceeded() throws IOException {
        try (var linger = new Gate()) {
            JsonNode run = succeeded(Request.codexStub("trap '' TERM\n" + CODEX_END + linger.pass()));

            assertThat(run.has("exitCode")).isFalse();
            linger.awaitDeath();
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void silenceIsIdleOnlyOutsideAToolCall() {
        String stuck = api.submit(Request.codexStub(CODEX_START + TOOL_START + TOOL_END + "sleep 600")
                .with("limits.idleSeconds", 2));

        succeeded(Request.codexStub(CODEX_START + TOOL_START + "sleep 5\n" + TOOL_END + CODEX_END)
                .with("limits.idleSeconds", 2));
        failure(api.awaitEnd(stuck), "idle_timeout");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void startUpBoundsTheHandshakeAndNotTheModel() {
        String silent = api.submit(Request.codexStub("sleep 600").with("limits.startupSeconds", 1));

        succeeded(Request.codexStub(CODEX_START + "sleep 5\n" + CODEX_END).with("limits.startupSeconds", 3));
        assertThat(failure(api.awaitEnd(silent), "startup_timeout")).contains("codex");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aPlainProgramIsIdleOnlyIfTheRequestSaysWhen() {
        failure(api.run(Request.shell("echo once; sleep 600").with("limits.idleSeconds", 1)), "idle_timeout");
    }

    @Test
    void aHeldPipeHoldsNothingUp() throws IOException {
        try (var holder = new Gate();
                var agent = new Gate()) {
            String id = api.submit(
                    Request.codexStub("setsid %s &\n%s\n%s".formatted(holder.pass(), agent.pass(), CODEX_END)));
            holder.awaitArrival();
            agent.open();

            assertThat(api.awaitEnd(id, "succeeded").path("exitCode").asInt(-1)).isZero();
            holder.awaitDeath();
        }
    }

    @Test
    void fullPipesBlockNeitherSide() {
        Request request = Request.codexStub(
                        "yes $(seq -s , 50) | head -c 262144; yes $(seq -s , 50) | head -c 262144 >&2; echo; wc -c\n"
                                + CODEX_END)
                .with("prompt", "p".repeat(131_072));

        assertThat(api.output(request)).contains("\n131072\n");
    }

    @Test
    void aLongPromptArrivesAsText() {
        String prompt = "'a' \"b\" `touch x` $(touch y) \\ é\n".repeat(6500);

        assertThat(api.output(Request.codexStub("sha256sum\n" + CODEX_END).with("prompt", prompt)))
                .startsWith(Sha256.hex(prompt.getBytes(UTF_8)));
    }

    private JsonNode succeeded(Request request) {
        return api.awaitEnd(api.submit(request), "succeeded");
    }

    /** Returns the message. */
    private static String failure(JsonNode run, String code) {
        assertThat(run.at("/error/code").asText()).as(run::toString).isEqualTo(code);
        return run.at("/error/message").asText();
    }

    private static String claudeResult(boolean isError, String text) {
        return print("{'type':'result','subtype':'success','is_error':%s,'result':'%s'}".formatted(isError, text));
    }

    private static String print(String singleQuotedJson) {
        return "echo '%s'\n".formatted(singleQuotedJson.replace('\'', '"'));
    }
}
