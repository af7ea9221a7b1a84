package dev.reins.launcher.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptedModelServerTest {
    private static final String SCHEMA = "{'properties':{'command':{'type':'string'}},'required':['command','why']}";

    private ScriptedModelServer server;

    @BeforeEach
    void start() throws IOException {
        server = ScriptedModelServer.start(0);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({
        "/responses, /output/0/content/0/text, /delta",
        "/chat/completions, /choices/0/message/content, /choices/0/delta/content",
        "/messages, /content/0/text, /delta/text"
    })
    void saysTheSameWholeOrSlowlyStreamed(String path, String whole, String delta) throws Exception {
        String request = "'input':'SLOW: 30','messages':[{'role':'user','content':'SLOW: 30'}]}";
        assertThat(json(post(path, "{" + request).body()).at(whole).asText())
                .isEqualTo("Hello from the scripted model.");
        long start = System.nanoTime();
        assertThat(streamed(path, "{'stream':true," + request, delta)).isEqualTo("Hello from the scripted model.");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(90));
    }

    @Test
    void chatCompletionsRunsEachCommandInTurn() throws Exception {
        String start = "{'stream':true,'tools':[{'function':{'name':'bash','parameters':" + SCHEMA + "}}],'messages':["
                + "{'role':'user','content':'RUN: old'},{'role':'tool','content':'stale'},"
                + "{'role':'user','content':'<user_query>RUN: one\\nRUN: two</user_query>'},{'role':'tool','content':'1'}";
        assertThat(json(streamed(
                        "/chat/completions", start + "]}", "/choices/0/delta/tool_calls/0/function/arguments")))
                .isEqualTo(json("{\"command\":\"two\",\"why\":\"Scripted step\"}"));
        assertThat(streamed(
                        "/chat/completions", start + ",{'role':'tool','content':'2😀'}]}", "/choices/0/delta/content"))
                .isEqualTo("Done. Tool outputs:\n1\n2😀");
    }

    @Test
    void messagesIgnoresTheContextThatAnAgentAdds() throws Exception {
        String start = "{'stream':true,'tools':[{'name':'Bash','input_schema':" + SCHEMA + "}],'messages':["
                + "{'role':'user','content':[{'text':'RUN: one'},{'text':'<reminder>\\nFAIL: 500\\n</reminder>'}]}";
        assertThat(json(streamed("/messages", start + "]}", "/delta/partial_json"))
                        .path("command")
                        .asText())
                .isEqualTo("one");
        assertThat(streamed(
                        "/messages",
                        start + ",{'role':'user','content':[{'type':'tool_result','content':'1'}]}]}",
                        "/delta/text"))
                .isEqualTo("Done. Tool outputs:\n1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /responses        | {'type':'namespace','name':'mcp__docs','tools':[{'name':'find'}]} | /output/0/arguments
            /chat/completions | {'function':{'name':'mcp__docs__find'}} | /choices/0/message/tool_calls/0/function/arguments
            /messages         | {'name':'mcp__docs__find'} | /content/0/input
            """)
    void callsAToolByAPartOfItsName(String path, String tool, String arguments) throws Exception {
        String prompt = "'CALL: docs__find {\\'q\\': 7}'";
        String request =
                "{'tools':[%s],'input':%s,'messages':[{'role':'user','content':%s}]}".formatted(tool, prompt, prompt);
        JsonNode called = json(post(path, request).body()).at(arguments);
        assertThat(called.isTextual() ? json(called.asText()) : called).isEqualTo(json("{\"q\":7}"));
    }

    @Test
    void aBriefFailurePassesAndComesAgainForTheNextRun() throws Exception {
        for (int status : List.of(429, 429, 200, 429)) {
            assertThat(post("/responses", "{'input':'FAIL: 429 x2'}").statusCode())
                    .isEqualTo(status);
        }
    }

    @Test
    void refusesWhatItCannotAnswer() throws Exception {
        assertThat(post("/responses", "{'input':'CALL: find [1]'}").body()).contains("JSON object");
        assertThat(post("/responses", "{'input':'FAIL: 503'}").statusCode()).isEqualTo(503);
        assertThat(post("/responses", "{'input':'FAIL: soon'}").body()).contains("from 400 to 599");
        assertThat(post("/responses", "not JSON").statusCode()).isEqualTo(400);
        assertThat(post("/embeddings", "{}").statusCode()).isEqualTo(404);
        assertThat(post("/responses", " ".repeat(ScriptedModelServer.MAX_BODY_BYTES + 1))
                        .statusCode())
                .isEqualTo(413);
    }

    private String streamed(String path, String request, String pointer) throws Exception {
        return post(path, request)
                .body()
                .lines()
                .filter(line -> line.startsWith("data: {"))
                .map(line -> json(line.substring("data: ".length())).at(pointer).asText(""))
                .collect(Collectors.joining());
    }

    private HttpResponse<String> post(String path, String singleQuoted) throws Exception {
        return send(server.baseUrl() + path, singleQuoted.replace('\'', '"'));
    }

    static HttpResponse<String> send(String url, String body) throws Exception {
        try (var client = HttpClient.newHttpClient()) {
            return client.send(
                    HttpRequest.newBuilder(URI.create(url))
                            .POST(HttpRequest.BodyPublishers.ofString(body))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
        }
    }

    private static JsonNode json(String text) {
        return Json.read(text.getBytes(UTF_8), JsonNode.class);
    }
}
