package dev.reins.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.AutoComplete;
import picocli.CommandLine;

class MainTest {
    private static final Pattern EXAMPLE = Pattern.compile("reins ([^|#<>)]+)");
    private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|\\S+");

    @Test
    void everyCommandHasExamplesThatParse() {
        Main.parser("").getSubcommands().forEach((name, command) -> {
            List<String[]> examples = Stream.of(
                            command.getCommandSpec().usageMessage().footer())
                    .flatMap(line -> EXAMPLE.matcher(line).results())
                    .map(example -> WORD.matcher(example.group(1))
                            .results()
                            .map(word -> word.group())
                            .toArray(String[]::new))
                    .toList();
            assertThat(examples).as("the examples of %s", name).anyMatch(words -> words[0].equals(name));
            examples.forEach(words -> Main.parser(words[0]).parseArgs(words));
        });
    }

    @ParameterizedTest
    @CsvSource({
        "list, There is no command `list`. Did you mean `ls`?",
        "RUN x, There is no command `RUN`. Did you mean `run`?",
        "atach x, There is no command `atach`. Did you mean `attach`?",
        "frobnicate, There is no command `frobnicate`.",
        "run --modle x hello, There is no option `--modle`. Did you mean `--model`?",
        "run --rpeo=. hello, There is no option `--rpeo`. Did you mean `--repo`?",
        "run --concurrency x, There is no option `--concurrency`. Did you mean `--concurrency-key`?",
        "ls --everything, There is no option `--everything`."
    })
    void aSlipGetsASuggestion(String typed, String expected) {
        String[] words = typed.split(" ");
        var mistake = catchThrowableOfType(
                CommandLine.ParameterException.class,
                () -> Main.parser(words[0]).parseArgs(words));

        assertThat(Mistakes.explain(mistake)).isEqualTo(expected);
    }

    @Test
    void bashCompletesAnOption(@TempDir Path directory) throws Exception {
        Path script = Files.writeString(directory.resolve("script"), AutoComplete.bash("reins", Main.parser("")));
        Process bash = new ProcessBuilder(
                        "bash",
                        "-c",
                        ". \"$0\"; COMP_LINE='reins run --har' COMP_WORDS=(reins run --har) COMP_CWORD=2; _complete_reins; echo \"${COMPREPLY[*]}\"",
                        script.toString())
                .start();

        assertThat(bash.getInputStream()).hasContent("--harness");
    }
}
