package dev.reins.harnesses.claude;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Samples;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Signal.ToolOutcome;
import dev.reins.schemas.Json;
import dev.reins.schemas.Usage;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaudeCodeTest {
    private final ClaudeCode claude = new ClaudeCode();

    @ParameterizedTest
    @CsvSource({
        "claude-code/success, 0, , 200, hello",
        "claude-code/resume, 0, , 100, Hello from the scripted model.",
        "claude-code/partial-messages, 0, , 100, Hello from the scripted model.",
        "claude-code/denied-command, 0, , 300, has been denied",
        "claude-code/control-permission, 0, , 400, refused by reviewer",
        "claude-code/auth-failure, 1, model_auth, , ANTHROPIC_API_KEY",
        "claude-code/rate-limit, 1, model_unavailable, , Scripted failure 429",
        "claude-code/silent-auto-cancel, 0, permission_denied, 200, needs approval",
        // Grok's imitation of this format.
        "grok/messages-format, 0, , 200, hello"
    })
    void judgesItsTranscripts(String name, int exitStatus, String code, Long inputTokens, String words) {
        Samples.assertVerdict(claude, name, exitStatus, code, inputTokens, words);
    }

    @Test
    void aBackgroundTaskIsAnOpenCallUntilItsNotification() {
        assertThat(read("{'type':'system','subtype':'task_started','task_id':'b1','description':'Build'}"))
                .containsExactly(
                        new Signal.ToolStarted("b1", "task", Json.object().put("description", "Build")));
        assertThat(
                        read(
                                "{'type':'system','subtype':'task_notification','task_id':'b1','status':'failed','summary':'Exit 1'}"))
                .containsExactly(new Signal.ToolEnded("b1", "Exit 1", ToolOutcome.FAILED));
    }

    @Test
    void aSubagentsWordsAreNotTheAnswer() {
        assertThat(
                        read(
                                "{'type':'assistant','parent_tool_use_id':'t','message':{'content':[{'type':'text','text':'Aside'}]}}"))
                .isEmpty();
    }

    @Test
    void anMcpServerThatDidNotConnectIsAWarning() {
        assertThat(
                        read(
                                "{'type':'system','subtype':'init','mcp_servers':[{'name':'docs','status':'failed'},{'status':'connected'}]}"))
                .containsExactly(
                        new Signal.Started(null),
                        new Signal.Warning("The MCP server docs did not connect (failed), so its tools are missing."));
    }

    @Test
    void aResultCountsAllTokensAndAnUnknownModelHasNoCost() {
        String result =
                "{'type':'result','model_usage_since_last_result':{'a':{'inputTokens':1,'cacheReadInputTokens':20,'costUSD':0.5},"
                        + "'b':{'cacheCreationInputTokens':300,'outputTokens':4,'costUSD':1,'costBasis':'%s'}}}";
        assertThat(read(result.formatted("list"))).startsWith(new Signal.Spent(new Usage(321, 4, 1.5), true));
        assertThat(read(result.formatted("unknown"))).startsWith(new Signal.Spent(new Usage(321, 4, null), true));
    }

    @ParameterizedTest
    @CsvSource({"http://127.0.0.1:1/api", "http://127.0.0.1:1/api/v1", "http://127.0.0.1:1/api/v1/"})
    void theEndpointMayEndInItsVersion(String baseUrl) {
        assertThat(Samples.launch(claude, "{'prompt':'hi'}", new Placement.Model(baseUrl, "mine"))
                        .env())
                .containsEntry("ANTHROPIC_BASE_URL", "http://127.0.0.1:1/api")
                .containsEntry("ANTHROPIC_DEFAULT_HAIKU_MODEL", "mine");
    }

    private List<Signal> read(String line) {
        return claude.read(Samples.json(line, JsonNode.class));
    }
}
