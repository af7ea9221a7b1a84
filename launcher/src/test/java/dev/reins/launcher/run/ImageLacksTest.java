package dev.reins.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.Pins;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is said where an image lacks glibc or git. */
class ImageLacksTest {
    @Test
    void aHarnessThatNeedsGlibcSaysSoInsteadOfStarting() throws Exception {
        HostCommand refused = run(Scripts.argv("glibc", "/no/loader", "claude-code", "echo", "started"));
        HostCommand started =
                run(AgentStep.withGlibc(Pins.CLAUDE_CODE, List.of("sh", "-c", "echo \"$0\" >&2", "a  $b")));

        assertThat(refused.status()).isEqualTo(127);
        assertThat(refused.stderr()).contains("claude-code needs glibc", "Alpine");
        assertThat(started.stderr()).isEqualTo("a  $b");
    }

    @Test
    void aCloneWithoutGitGetsTheRemedyThatFitsTheProvider() throws Exception {
        var argv = new ArrayList<>(List.of("env", "PATH=/nothing", "/bin/sh"));
        List<String> clone = Scripts.argv("clone", "url", "directory", "", "");
        argv.addAll(clone.subList(1, clone.size()));
        String said = run(argv).stderr();

        assertThat(SetupHints.remedy(said, true).orElseThrow()).contains("workspace.packages");
        assertThat(SetupHints.remedy(said, false).orElseThrow()).contains("launcher's host");
        assertThat(SetupHints.remedy("E: Unable to locate package gti", true)).isEmpty();
    }

    private static HostCommand run(List<String> argv) throws Exception {
        return HostCommand.run(
                new ProcessBuilder(argv), new byte[0], new TimeLimit("A script", Duration.ofSeconds(30)), "");
    }
}
