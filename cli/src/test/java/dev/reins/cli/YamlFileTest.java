package dev.reins.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class YamlFileTest {
    private static RunRequest read(Path directory, String yaml) throws IOException {
        return YamlFile.read(Files.writeString(directory.resolve("request.yaml"), yaml), RunRequest.class);
    }

    @Test
    void anAliasIsRefusedRatherThanReadAsItsName(@TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, "env:\n  A: &x one\n  B: *x\n"))
                .hasMessageContaining("Line 3 has a YAML alias");
    }

    @Test
    void textIsKeptAsItWasTyped(@TempDir Path directory) throws IOException {
        assertThat(read(directory, "env: {A: '*x', B: 1.10, C: 010, D: yes}").env())
                .isEqualTo(Map.of("A", "*x", "B", "1.10", "C", "010", "D", "yes"));
    }

    @Test
    void aSyntaxErrorNamesItsLine(@TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, "env:\n\tA: one\n"))
                .hasMessageContaining("Not valid YAML")
                .hasMessageContaining("line 2")
                .hasMessageNotContaining("line 1");
    }

    private static final String SAMPLE = "prompt: |\n  café\n  two\nenv:\n  CI: 1\nlimits:\n  timeoutSeconds: 60\n";

    @ParameterizedTest
    @CsvSource({"UTF-8, yaml", "UTF-16LE, yaml", "UTF-16BE, YML", "UTF-8, JSON", "UTF-16LE, json"})
    void aFileFromWindowsReadsTheSame(String charset, String extension, @TempDir Path directory) throws IOException {
        String text = extension.equalsIgnoreCase("json")
                ? "{\n\t\"prompt\": \"café\\ntwo\\n\",\n\t\"env\": {\"CI\": 1},\n\t\"limits\": {\"timeoutSeconds\": 60}\n}\n"
                : SAMPLE;
        Path file = Files.writeString(
                directory.resolve("saved." + extension),
                "\uFEFF" + text.replace("\n", "\r\n"),
                Charset.forName(charset));

        assertThat(YamlFile.read(file, RunRequest.class)).isEqualTo(read(directory, SAMPLE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.10", "1", "true", "1e3", "1234567890123456789012345678901234567890"})
    void anUnquotedValueIsTheTextThatWasTyped(String value, @TempDir Path directory) throws IOException {
        for (String name : List.of("request.yaml", "request.json")) {
            Path file = Files.writeString(directory.resolve(name), "{\"env\": {\"A\": %s}}".formatted(value));
            assertThat(YamlFile.read(file, RunRequest.class).env()).containsEntry("A", value);
        }
    }

    @Test
    void aLongPromptKeepsItsEmoji(@TempDir Path directory) throws IOException {
        String prompt = "a😀".repeat(5000);
        assertThat(read(directory, "prompt: " + prompt).prompt()).isEqualTo(prompt);
    }

    @Test
    void anotherEncodingIsRefusedWithItsLine(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("request.yaml"), SAMPLE, StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> YamlFile.read(file, RunRequest.class)).hasMessageContaining("Line 2 is not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "promt: a/env: {}/model: b | line 1: `promt` is not a known field. Perhaps you meant `prompt`.",
                "model: b/Run_ID: a/env: {} | line 2: `Run_ID` is not a known field. Perhaps you meant `runId`.",
                "limits:/  timeout: 5/model: b | line 2: `limits.timeout` is not a known field. Perhaps you meant `timeoutSeconds`.",
                "limits:/  timeoutSeconds: 20m | line 2: `limits.timeoutSeconds` must be a whole number.",
                "model: a/priority: 010 | line 2: `priority` starts with a 0, which in YAML means octal. Leave the 0 out.",
                "# note/model:\u00A0a | Line 2 has the invisible character U+00A0, NO-BREAK SPACE. Remove it, or type a plain space.",
                "model: a/prompt: a\033b | Line 2 has the invisible character U+001B, ESCAPE. Remove it, or type a plain space.",
                "command:/  - a/  - b: c | line 3: `command[1]` must be text.",
                "env:/  A: a/  CI:/model: b | line 3: `env.CI` must have a value."
            })
    void aFieldsFaultNamesItsLine(String lines, String expected, @TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, lines.replace('/', '\n'))).hasMessageEndingWith(expected);
    }

    @Test
    void aConfigurationsCheckNamesItsLine(@TempDir Path directory) throws IOException {
        Path file =
                Files.writeString(directory.resolve("config.yaml"), "launcher:\n  providers: [Local]\n  slots: 0\n");
        assertThatThrownBy(() -> Config.load(file, new DataDirectory(directory)))
                .hasMessage(file + ", line 3: `launcher.slots` must be greater than 0.");
    }
}
