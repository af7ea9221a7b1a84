package dev.reins.harnesses.answer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Samples;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StrictReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'properties':{'n':{'type':'int'}}}                | $.properties.n.type
            {'properties':{'n':{'pattern':'('}}}               | $.properties.n.pattern
            {'patternProperties':{'(':{}}}                     | $.patternProperties
            'a string'                                         | is not a valid JSON Schema
            {'$schema':'http://127.0.0.1:1/meta'}              | expect.schema.$schema
            {'properties':{'n':{'$ref':'#/$defs/gone'}}}       | /$defs/gone
            {'items':{'$ref':'http://127.0.0.1:1/other.json'}} | nothing is fetched
            {'$ref':'classpath:avro/Run.avsc'}                 | nothing is fetched
            {'$ref':'#'}                                       | leads back to itself
            {'multipleOf':1e-999999999}                        | exponent
            """)
    void aBadSchemaIsRefusedWithItsPlace(String schema, String words) {
        assertThatThrownBy(() -> Harnesses.check(request(schema)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("`expect.schema")
                .hasMessageContaining(words);
    }

    @Test
    void aSchemaInAFileIsNotRead(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("schema.json"), "{}");

        assertThatThrownBy(() -> schema("{'$ref':'%s'}".formatted(file.toUri())))
                .hasMessageContaining("nothing is fetched");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'properties':{'a':{'items':{'type':'integer'}}}}    | {'a':[1]}     | {'a':[1,'x']} | $.a[1]:
            {'required':['verdict']}                             | {'verdict':1} | {}            | 'verdict'
            {'enum':[null,0.1]}                                  | null          | 0.10000000000000000001 | $:
            {'properties':{'a':{'const':null}}}                  | {'a':null}    | {'a':1}       | $.a:
            {'format':'date'}                                    | '2027-01-04'  | 'today'       | date
            {'pattern':'^a$'}                                    | 'a'           | 'a\\n'        | $:
            {'type':'array','items':{'$ref':'#'}}                | [[[]]]        | [[1]]         | $[0][0]:
            {'$schema':'http://json-schema.org/draft-07/schema#','items':[{'type':'string'}]} | ['a',1] | [1] | $[0]:
            {'$schema':'http://json-schema.org/draft-04/schema#','minimum':1,'exclusiveMinimum':true} | 2 | 1 | $:
            {'$schema':'https://json-schema.org/draft/2019-09/schema','$id':'https://example.com/s','$ref':'#/$defs/n','$defs':{'n':{'type':'integer'}}} | 1.0 | 1.5 | $:
            """)
    void aMismatchNamesItsPath(String text, String good, String bad, String words) {
        AnswerSchema schema = schema(text);

        schema.require(Samples.json(good, JsonNode.class));
        assertThatThrownBy(() -> schema.require(Samples.json(bad, JsonNode.class)))
                .isInstanceOfSatisfying(
                        Refusal.class, it -> assertThat(it.code()).isEqualTo(ErrorCode.EXPECTATION_FAILED))
                .hasMessageContaining(words);
    }

    @Test
    void aCheckThatWouldTakeForEverEnds() {
        String doubling = IntStream.range(0, 40)
                .mapToObj(
                        i -> "'d%d':{'allOf':[{'$ref':'#/$defs/d%2$d'},{'$ref':'#/$defs/d%2$d'}]},".formatted(i, i + 1))
                .collect(Collectors.joining("", "{'items':{'$ref':'#/$defs/d0'},'$defs':{", "'d40':{}}}"));
        JsonNode answer = Samples.json("['%s!']".formatted("a".repeat(60)), JsonNode.class);

        for (String text : List.of(doubling, "{'items':{'pattern':'^(.*a){20}$'}}", "{'items':{'$ref':'#/items'}}")) {
            AnswerSchema schema = schema(text);
            assertThatThrownBy(() -> schema.require(answer)).hasMessageContaining("too much work");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\uFEFF {'n': 1.10}\r\n",
                "Not this:\n```\n{'n': 2}\n```\nbut:\r\n```JSON\r\n{\r\n'n': 1.10}\r\n```\r\nDone.",
                "Here it is:\n{\n  'n': 1.10\n}\n"
            })
    void theValueIsFoundInAMessage(String message) {
        assertThat(inMessage(message.replace('\'', '"'))).hasToString("{\"n\":1.10}");
    }

    @Test
    void whatCannotBeKeptWholeIsNoAnswer() {
        Map.of(
                        "All done.",
                        "no valid JSON",
                        "{\"n\":1,\"n\":2}",
                        "no valid JSON",
                        "1e99999999999",
                        "no valid JSON",
                        "1" + " ".repeat(Answers.MAX_CHARS),
                        "too long",
                        "[".repeat(70) + "]".repeat(70),
                        "nested",
                        "\"\\ud800\"",
                        "surrogate")
                .forEach((message, words) ->
                        assertThatThrownBy(() -> inMessage(message)).hasMessageContaining(words));
    }

    @Test
    void aProgramAnswersWithAllThatItPrintsOrItsLastLine() {
        assertThat(printed("[", "1", "]")).hasToString("[1]");
        assertThat(printed("x".repeat(300_000), "[1]", "[2]\r", " ")).hasToString("[2]");
        assertThatThrownBy(() -> printed("[1]", "done")).hasMessageContaining("neither");
        assertThatThrownBy(() -> printed("1" + " ".repeat(300_000) + "x")).hasMessageContaining("too long");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {'type':'array','items':{'type':['string','null'],'enum':['a',null]}} | true  | true
            {'type':'object'}                                                     | false | true
            {'type':'array'}                                                      | false | true
            {'type':'integer','minimum':0}                                        | false | true
            {'oneOf':[{'type':'string'}]}                                         | false | false
            true                                                                  | false | false
            """)
    void anAgentsOwnStructuredOutputGetsOnlyWhatItIsSureToTake(String part, boolean strict, boolean tool) {
        RunRequest request =
                request("{'type':'object','properties':{'n':%s},'required':['n'],'additionalProperties':false}"
                        .formatted(part));

        assertThat(Subset.STRICT.schemaOf(request).isPresent()).isEqualTo(strict);
        assertThat(Subset.TOOL.schemaOf(request).isPresent()).isEqualTo(tool);
    }

    private static JsonNode inMessage(String message) {
        return Answers.inMessage(message, UnaryOperator.identity());
    }

    private static JsonNode printed(String... lines) {
        var answer = new PrintedAnswer();
        for (String line : lines) {
            answer.add(line.substring(0, line.length() / 2).getBytes(UTF_8), true);
            answer.add(line.substring(line.length() / 2).getBytes(UTF_8), false);
        }
        return answer.value();
    }

    private static AnswerSchema schema(String text) {
        AnswerSchema schema = AnswerSchema.of(request(text)).orElseThrow();
        schema.check();
        return schema;
    }

    private static RunRequest request(String schema) {
        String json = "{'harness':'codex','prompt':'Go','expect':{'schema':%s}}".formatted(schema);
        return StrictReader.JSON.read(json.replace('\'', '"').getBytes(UTF_8), RunRequest.class);
    }
}
