package dev.reins.harnesses.grok;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Samples;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Signal.ToolOutcome;
import dev.reins.schemas.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrokTest {
    private final Grok grok = new Grok();

    @ParameterizedTest
    @CsvSource({
        "success, 0, , 200, exit: 0",
        "resume, 0, , 100, Hello from the scripted model.",
        "denied-command, 0, , 300, Denied by permission policy",
        "auth-failure, 1, model_auth, , XAI_API_KEY",
        "rate-limit, 1, model_unavailable, , Scripted failure 429",
        "silent-auto-cancel, 0, permission_denied, 100, not permitted"
    })
    void judgesItsTranscripts(String name, int exitStatus, String code, Long inputTokens, String words) {
        Samples.assertVerdict(grok, "grok/" + name, exitStatus, code, inputTokens, words);
    }

    @Test
    void aRefusedCallIsToldFromOneThatRan() {
        assertThat(Samples.signals(grok, "grok/denied-command"))
                .startsWith(new Signal.Started(null))
                .filteredOn(Signal.ToolEnded.class::isInstance)
                .extracting("outcome")
                .containsExactly(ToolOutcome.REFUSED, ToolOutcome.SUCCEEDED);
        assertThat(read("{'type':'tool_call_update','toolCallId':'i','status':'completed','rawOutput':{'exit_code':3},"
                        + "'content':[{'content':{'text':'Hook denied: quoted'}}]}"))
                .containsExactly(new Signal.ToolEnded("i", "Hook denied: quoted", ToolOutcome.FAILED));
    }

    @Test
    void anMcpCallGoesByItsOwnName() {
        assertThat(
                        read(
                                "{'type':'tool_call','toolCallId':'i','toolName':'use_tool','rawInput':{'tool_name':'docs__find','tool_input':{'q':1}}}"))
                .containsExactly(new Signal.ToolStarted(
                        "i", "mcp__docs__find", Json.object().put("q", 1)));
        assertThat(
                        read(
                                "{'type':'tool_call_update','toolCallId':'i','status':'completed','rawOutput':{'output':{'OkayOutput':'hit'}}}"))
                .containsExactly(new Signal.ToolEnded("i", "hit", ToolOutcome.SUCCEEDED));
    }

    @Test
    void aTurnThatWasCutShortFails() {
        assertThat(read("{'type':'end','stopReason':'max_tokens'}"))
                .singleElement()
                .extracting("error.code")
                .isEqualTo("harness_failed");
    }

    @Test
    void theVendorsToolsAreOfferedOnlyWithTheVendorsEndpoint() {
        assertThat(config(Grok.XAI.baseUrl())).contains("disable_web_search = false", "image_gen = true");
        assertThat(config("http://127.0.0.1:1/v1"))
                .contains("disable_web_search = true", "image_gen = false")
                .doesNotContain("x.ai");
    }

    private String config(String baseUrl) {
        return Samples.launch(grok, "{'prompt':'hi'}", new Placement.Model(baseUrl, null))
                .homeFiles()
                .get(".grok/config.toml");
    }

    private List<Signal> read(String line) {
        return grok.read(Samples.json(line, JsonNode.class));
    }
}
