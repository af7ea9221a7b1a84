package dev.reins.harnesses.acp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Turn;
import dev.reins.harnesses.codex.CodexAcp;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcpTest {
    private static final Placement PLACEMENT = new Placement("/workspace", "/h", null, null, true, null);
    private static final String POLICY = "{'policy':{'default':'ask'}}";

    private final Acp acp = new Acp();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            codex-acp/acp-auth-failure | model_auth        |     | 0 |
            codex-acp/acp-exchange     |                   | 200 | 1 | hello
            codex-acp/acp-load         |                   | 100 | 1 | scripted model.
            codex-acp/acp-permission   | permission_denied | 200 | 2 |
            grok/acp-exchange          |                   | 200 | 1 | hello
            grok/acp-load              |                   | 100 | 1 | scripted model.
            grok/acp-permission        | permission_denied | 200 | 2 |
            opencode/acp-exchange      |                   | 100 | 1 | hello
            """)
    void aRecordedTurnGetsItsVerdict(String name, String code, Long inputTokens, int commands, String result)
            throws IOException {
        for (Harness harness : name.startsWith("codex") ? List.of(acp, new CodexAcp()) : List.of(acp)) {
            List<Signal> signals = firstTurn(name, "agent").stream()
                    .flatMap(line -> harness.read(line).stream())
                    .toList();
            var turn = new Turn(harness);
            signals.forEach(turn::observe);
            Turn.Verdict verdict = turn.verdict(0);

            assertThat(Optional.ofNullable(verdict.error()).map(RunError::code)).isEqualTo(Optional.ofNullable(code));
            assertThat(Optional.ofNullable(verdict.usage()).map(Usage::inputTokens))
                    .isEqualTo(Optional.ofNullable(inputTokens));
            if (result != null) {
                assertThat(verdict.result()).contains(result);
            }
            Map<String, Signal.ToolStarted> firstStarts = new HashMap<>();
            only(signals, Signal.ToolStarted.class).forEach(call -> firstStarts.putIfAbsent(call.id(), call));
            assertThat(firstStarts.values()).hasSize(commands).allSatisfy(call -> {
                assertThat(call.name()).isEqualTo("shell");
                assertThat(call.arguments().path("command").asText()).contains(".txt");
            });
            assertThat(only(signals, Signal.ToolEnded.class)).hasSize(commands);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"codex-acp/acp-permission", "grok/acp-permission"})
    void saysWhatTheRecordedClientSaid(String name) throws IOException {
        List<JsonNode> recorded = firstTurn(name, "client");
        String request = Json.text(Map.of("prompt", recorded.get(2).at("/params/prompt/0/text")));
        List<JsonNode> said = new ArrayList<>();
        for (JsonNode line : firstTurn(name, "agent")) {
            for (Signal signal : acp.read(line)) {
                if (signal instanceof Signal.Cue cue) {
                    said.add(reply(cue, request));
                } else if (signal instanceof Signal.Asked asked) {
                    said.add(
                            reply(new Signal.Cue(line, null, asked.text().equals("cp /dev/null accept.txt")), request));
                }
            }
        }
        assertThat(said).isEqualTo(recorded.subList(1, recorded.size()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'id':1}",
                "{'id':3,'error':'x'}",
                "{'id':7,'method':'GET'}",
                "{'jsonrpc':'2.0','id':1}",
                "{'jsonrpc':'2.0','id':'3','result':{}}",
                "{'jsonrpc':'2.0','method':'_x.ai/news'}"
            })
    void noiseMeansNothing(String line) {
        assertThat(acp.read(json(line, JsonNode.class))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'id':1,'result':{'protocolVersion':2}                            | harness_failed    | version 2
            'id':2,'result':null                                             | harness_failed    | sessionId
            'id':2,'error':{'code':-32000,'message':'Log in'}                | model_auth        | Log in
            'id':2,'error':{'code':-32603,'message':'MCP timed out'}         | harness_failed    | session/new
            'id':null,'error':{'code':-32700,'message':'Parse error'}        | harness_failed    | Parse error
            'id':3,'error':{'code':-32603,'data':'API error (status 401)'}   | model_auth        | 401
            'id':3,'error':{'code':-32603,'data':{'message':'status 503'}}   | model_unavailable | 503
            'id':3,'result':{'stopReason':'Cancelled'}                       | permission_denied | refused
            'id':3,'result':{'stopReason':'max_tokens'}                      | harness_failed    | max_tokens
            """)
    void classifiesAnEnd(String fields, String code, String cause) {
        RunError error = ((Signal.Ended) read(fields)).error();
        assertThat(error.code()).isEqualTo(code);
        assertThat(error.message()).contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'kind':'execute','rawInput':{'command':['sh','-c','a b']}   | true  | sh -c 'a b'
            'rawInput':{'cmd':'ls'}                                     | true  | ls
            'kind':'execute','title':'ls'                               | true  | ``
            'kind':'edit','title':'Edit','rawInput':{'command':'view'}  | false | Edit
            'title':'Something'                                         | false | ``
            """)
    void readsWhatPermissionIsAskedFor(String call, boolean isCommand, String text) {
        var asked = (Signal.Asked)
                read("'id':0,'method':'session/request_permission','params':{'toolCall':{%s}}".formatted(call));
        assertThat(asked.isCommand()).isEqualTo(isCommand);
        assertThat(asked.text()).isEqualTo(text);
    }

    @Test
    void neverAllowsForGoodUnderAPolicy() {
        var asked = (Signal.Asked)
                read(
                        "'id':0,'method':'session/request_permission','params':{'options':[{'kind':'allow_always','optionId':'yes'}]}");
        var allowed = new Signal.Cue(asked.line(), null, true);
        assertThat(reply(allowed, "{}").at("/result/outcome/optionId").asText()).isEqualTo("yes");
        assertThat(reply(allowed, POLICY).at("/result/outcome/outcome").asText())
                .isEqualTo("cancelled");
    }

    @Test
    void mcpServersGoInTheNewSessionIfTheAgentTakesThem() {
        String request =
                "{'env':{'A':'1'},'mcpServers':{'a':{'command':['serve','-x']},'b':{'url':'http://127.0.0.1:1'}}}";
        String initialized =
                "'id':1,'result':{'protocolVersion':1,'agentCapabilities':{'mcpCapabilities':{'http':%s}}}";
        assertThat(reply((Signal.Cue) read(initialized.formatted(true)), request)
                        .at("/params/mcpServers"))
                .isEqualTo(json("""
                [{'name':'a','command':'serve','args':['-x'],'env':[{'name':'A','value':'1'}]},
                 {'name':'b','type':'http','url':'http://127.0.0.1:1','headers':[]}]""", JsonNode.class));
        assertThatThrownBy(() -> reply((Signal.Cue) read(initialized.formatted(false)), request))
                .hasMessageContaining("mcpServers.b.url");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'prompt':'hi'                                                        | command
            'command':['a'],'model':'m'                                          | model
            'command':['a'],'mcpServers':{'s':{'headerSecrets':{'X':'KEY'}}}     | mcpServers.s.headerSecrets
            'command':['a'],'workspace':{'skills':[{'path':'s'}]}                | workspace.skills
            """)
    void refusesWhatItCannotHonour(String fields, String field) {
        assertThatThrownBy(() -> Harnesses.check(json("{'harness':'acp'," + fields + "}", RunRequest.class)))
                .isInstanceOf(Refusal.class)
                .hasMessageStartingWith("`" + field);
    }

    /** One side's messages up to the first prompt's response. A loaded session stands in for a new one. */
    private static List<JsonNode> firstTurn(String name, String side) throws IOException {
        List<JsonNode> messages = new ArrayList<>();
        for (String text : Files.readAllLines(Path.of("src/test/resources/transcripts", name + ".ndjson"))) {
            JsonNode line = Json.MAPPER.readTree(text);
            JsonNode message = line.path("message");
            int answered = message.has("method") ? 0 : message.path("id").asInt();
            if (answered == 2 && !message.path("result").has("sessionId")) {
                message.withObject("/result").put("sessionId", "loaded");
            }
            if (line.path("dir").asText().equals(side)) {
                messages.add(message);
            }
            if (answered == 3) {
                break;
            }
        }
        return messages;
    }

    private static <T> List<T> only(List<Signal> signals, Class<T> type) {
        return signals.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private Signal read(String fields) {
        List<Signal> signals = acp.read(json("{'jsonrpc':'2.0'," + fields + "}", JsonNode.class));
        assertThat(signals).hasSize(1);
        return signals.getFirst();
    }

    private JsonNode reply(Signal.Cue cue, String request) {
        return Json.read(
                acp.reply(cue, json(request, RunRequest.class), PLACEMENT).getBytes(UTF_8), JsonNode.class);
    }

    private static <T> T json(String singleQuoted, Class<T> type) {
        return Json.read(singleQuoted.replace('\'', '"').getBytes(UTF_8), type);
    }
}
