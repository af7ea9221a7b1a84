package dev.reins.harnesses.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.ModelFailure;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodexTest {
    private final Codex codex = new Codex();

    @Test
    void aCommandReplacesThePinnedExecutableAndThePromptStaysOutOfArgv() {
        Launch launch = launch("{'command':['my-codex','-x'],'prompt':'--help'}", true);
        assertThat(launch.argv())
                .startsWith("my-codex", "-x", "exec")
                .contains("danger-full-access")
                .doesNotContain("--help");
        assertThat(launch.stdin()).isEqualTo("--help");
    }

    @Test
    void withoutIsolationCodexConfinesItselfAndNoRuleLetsACommandOut() {
        Launch launch = launch("{'prompt':'hi'}", false);
        assertThat(launch.argv()).startsWith("/pin").contains("workspace-write");
        assertThat(launch.homeFiles()).containsOnlyKeys(".codex/config.toml");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            unexpected status 403 Forbidden                                 | model_auth
            Missing environment variable: REINS_MODEL_KEY                   | model_auth
            Quota exceeded. Check your plan and billing details.            | model_auth
            unexpected status 503 Service Unavailable, url: http://host:401 | model_unavailable
            We’re currently experiencing high demand                        | model_unavailable
            Connection failed: error sending request                        | model_unavailable
            unexpected status 404 Not Found: no rate limit here             | harness_failed
            Codex ran out of room in the context window                     | harness_failed
            """)
    void classifiesFailures(String message, String code) {
        assertThat(ModelFailure.of(codex, message).code()).isEqualTo(code);
        assertThat(ModelFailure.of(codex, message).message()).contains(message);
    }

    @Test
    void readsEachKindOfItem() {
        assertThat(completed("{'type':'reasoning','text':'hm'}")).containsExactly(new Signal.Reasoning("hm", false));
        assertThat(completed("{'type':'error','message':'odd'}")).containsExactly(new Signal.Warning("odd"));
        assertThat(completed("{'type':'todo_list','items':[{'text':'a','completed':true},{'text':'b'}]}"))
                .containsExactly(new Signal.Reasoning("[x] a\n[ ] b", false));
        assertThat(completed(
                        "{'id':'i','type':'file_change','changes':[{'path':'a','kind':'add'}],'status':'completed'}"))
                .isEqualTo(call(
                        "file_change",
                        "{'changes':[{'path':'a','kind':'add'}]}",
                        "add a",
                        Signal.ToolOutcome.SUCCEEDED));
        assertThat(completed("{'id':'i','type':'web_search','query':'kafka'}"))
                .isEqualTo(call("web_search", "{'query':'kafka'}", "", Signal.ToolOutcome.SUCCEEDED));
        String mcp = "{'id':'i','type':'mcp_tool_call','server':'docs','tool':'find','arguments':{'q':1},";
        assertThat(completed(
                        mcp + "'result':{'content':[{'type':'text','text':'hit'},{'type':'image'}]},'error':null}"))
                .isEqualTo(call("mcp__docs__find", "{'q':1}", "hit\n[image]", Signal.ToolOutcome.SUCCEEDED));
        assertThat(completed(mcp + "'error':{'message':'down'},'status':'failed'}"))
                .isEqualTo(call("mcp__docs__find", "{'q':1}", "down", Signal.ToolOutcome.FAILED));
    }

    @Test
    void aCommandThatRunsBubblewrapItselfFailsRatherThanBeingRefused() {
        assertThat(completed("{'id':'i','type':'command_execution','command':'/bin/sh -c bwrap',"
                        + "'aggregated_output':'bwrap: no','exit_code':1,'status':'failed'}"))
                .isEqualTo(call("shell", "{'command':'bwrap'}", "bwrap: no", Signal.ToolOutcome.FAILED));
    }

    private List<Signal> completed(String item) {
        return codex.read(json("{'type':'item.completed','item':" + item + "}", JsonNode.class));
    }

    private static List<Signal> call(String name, String arguments, String output, Signal.ToolOutcome outcome) {
        return List.of(
                new Signal.ToolStarted("i", name, json(arguments, JsonNode.class)),
                new Signal.ToolEnded("i", output, outcome));
    }

    private Launch launch(String request, boolean isolated) {
        var model = new Placement.Model("http://127.0.0.1:1/v1", null);
        return codex.launch(json(request, RunRequest.class), new Placement("/w", "/h", "/pin", model, isolated, null));
    }

    private static <T> T json(String singleQuoted, Class<T> type) {
        return Json.read(singleQuoted.replace('\'', '"').getBytes(UTF_8), type);
    }
}
