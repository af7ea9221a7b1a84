package dev.reins.harnesses.policy;

import static dev.reins.schemas.Ruling.Decision.ALLOW;
import static dev.reins.schemas.Ruling.Decision.DENY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real hook, at a desk whose {@code ask} keeps the question and gives a prepared answer. */
class GateTest {
    private static final CommandPolicy POLICY = Policies.of(
            "allow", List.of(), List.of("git push *", "./deploy/*"), List.of("sudo *", "/bin/rm -rf *", "mkfs*"));

    private Path desk;

    private record Exit(int status, String output) {}

    @BeforeEach
    void makeDesk(@TempDir Path directory) throws IOException {
        desk = Files.createDirectory(directory.resolve("it's a $desk"));
        furnish(POLICY);
        Files.writeString(desk.resolve("ask"), "#!/bin/sh\ncd \"${0%/*}\" && cat >question && cat answer\n");
        Files.setPosixFilePermissions(desk.resolve("ask"), PosixFilePermissions.fromString("rwx------"));
        Files.write(desk.resolve("answer"), Gate.answer(false));
    }

    @Test
    void theAnswerDecidesAndARefusalTellsTheModelWhatToDo() throws Exception {
        String call = call("Bash", "git push é");
        assertThat(hook(call).status()).isEqualTo(2);
        assertThat(hook(call).output()).contains("policy", "go on without it");
        assertThat(desk.resolve("question")).content(UTF_8).isEqualTo(call);
        Files.write(desk.resolve("answer"), Gate.answer(true));
        assertThat(hook(call)).isEqualTo(new Exit(0, ""));
    }

    @Test
    void aBrokenDeskRefuses() throws Exception {
        for (String file : List.of("shortcut.sed", "ask", "gate")) {
            Files.delete(desk.resolve(file));
            assertThat(hook(call("Bash", "ls")).status()).as(file).isEqualTo(2);
        }
    }

    @Test
    void plainCommandsAndOtherToolsNeedNoLauncherUnlessTheDefaultIsStrict() throws Exception {
        for (String call : List.of(
                call("Bash", "echo 'é, \"sudo\"' > a.txt"),
                call("run_terminal_command", "cd src && grep -rn \"a b\" . 2>&1 | head -5\nnpm test"),
                "{\"tool_name\":\"Write\",\"tool_input\":{\"content\":\"$(sudo id)\"}}")) {
            assertThat(hook(call)).as(call).isEqualTo(new Exit(0, ""));
        }
        furnish(Policies.of("ask", List.of(), List.of(), List.of()));
        assertThat(hook(call("Bash", "ls")).status()).isEqualTo(2);
    }

    @Test
    void onlyToolsThatRunCommandsAreJudged() {
        assertThat(Gate.rule(POLICY, "q", call("monitor", "sudo id").getBytes(UTF_8)))
                .isEqualTo(new Ruling("q", "sudo id", DENY, null));
        assertThat(decision(call("NewShell", "sudo id"))).isEqualTo(DENY);
        assertThat(decision(call("apply_patch", "*** Begin Patch\n+sudo id ("))).isEqualTo(ALLOW);
        assertThat(decision(call("mcp__notes__add", "sudo id"))).isEqualTo(ALLOW);
        assertThat(decision("{\"tool_name\":\"Read\",\"tool_input\":{}}")).isEqualTo(ALLOW);
    }

    @Test
    void truncatedOrUnreadableInputIsDenied() throws Exception {
        for (String call : List.of(
                "",
                "[]",
                "{\"tool_name\":\"Read\",\"tool_in",
                "{\"tool_name\":\"Bash\",\"tool_input\":{}}",
                "{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":[\"ls\"]}}",
                "{\"tool_name\":\"write\",\"tool_input\":\"{\",\"toolInputTruncated\":true}")) {
            assertThat(decision(call)).as(call).isEqualTo(DENY);
            assertThat(hook(call).status()).as(call).isEqualTo(2);
        }
    }

    @Test
    void theScriptPassesNothingThatTheMatcherWouldStop() throws Exception {
        var random = new Random(3);
        List<String> plain = List.of("ls", "a", "./b", "echo", "-c", "2");
        List<String> odd = List.of(
                "sudo",
                "/bin/sudo",
                "su''do",
                "s\\udo",
                "'sudo'",
                "\"sudo\"",
                "sud?",
                "rm -fr",
                "git push",
                "mkfs.x",
                "./deploy/x",
                "sh",
                "env",
                "eval",
                ".",
                "if",
                "for",
                "esac",
                "time",
                "!",
                "{",
                "(",
                ")",
                "$x",
                "`sudo`",
                "\"$(sudo)\"",
                "'",
                "\"",
                "\\",
                "#",
                "A=1",
                "<<a",
                ">",
                "2>&1",
                "&>a",
                "[[",
                "'a;b'",
                "\"a\nb\"",
                "é",
                "\0",
                "\t",
                "\"command\":\"ls\"");
        List<String> gaps = List.of(" ", " ", " ", " ", "", ";", " && ", "|", "\n", "&", ";;");
        var calls = new ArrayList<String>();
        while (calls.size() < 20_000) {
            var command = new StringBuilder();
            for (int left = random.nextInt(5); left >= 0; left--) {
                List<String> words = random.nextInt(3) == 0 ? odd : plain;
                command.append(words.get(random.nextInt(words.size())));
                command.append(left == 0 ? "" : gaps.get(random.nextInt(gaps.size())));
            }
            calls.add(call(random.nextBoolean() ? "Bash" : "run_terminal_command", command.toString()));
        }
        List<String> stopped =
                calls.stream().filter(call -> decision(call) != ALLOW).toList();
        // sed judges each line alone, so one run of it covers them all.
        assertThat(shortcut(stopped)).isEmpty();
        assertThat(stopped).hasSizeGreaterThan(4000);
        assertThat(shortcut(calls).lines().count()).isGreaterThan(4000);
        for (String call : stopped.subList(0, 40)) {
            assertThat(hook(call).status()).as(call).isEqualTo(2);
        }
    }

    private void furnish(CommandPolicy policy) throws IOException {
        for (var file : Gate.deskFiles(policy).entrySet()) {
            Files.writeString(desk.resolve(file.getKey()), file.getValue());
        }
    }

    /** Grok spells each field in two ways. */
    private static String call(String tool, String command) {
        var call = Json.object().put("hook_event_name", "PreToolUse").put("tool_name", tool);
        call.putObject("tool_input").put("command", command).put("description", "sudo");
        if (tool.equals("run_terminal_command")) {
            call.put("toolName", tool).put("toolInputTruncated", false).set("toolInput", call.get("tool_input"));
        }
        return Json.text(call);
    }

    private static Ruling.Decision decision(String call) {
        return Gate.rule(POLICY, "q", call.getBytes(UTF_8)).decision();
    }

    private Exit hook(String call) throws Exception {
        return sh(Gate.hookCommand(desk.toString()), call);
    }

    private String shortcut(List<String> calls) throws Exception {
        return sh("LC_ALL=C sed -E -f shortcut.sed", String.join("\n", calls)).output();
    }

    private Exit sh(String script, String stdin) throws Exception {
        Path output = desk.resolveSibling("output");
        Process process = new ProcessBuilder("/bin/sh", "-c", script)
                .directory(desk.toFile())
                .redirectInput(
                        Files.writeString(desk.resolveSibling("input"), stdin).toFile())
                .redirectOutput(output.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(process.waitFor(Duration.ofMinutes(1))).isTrue();
        return new Exit(process.exitValue(), Files.readString(output));
    }
}
