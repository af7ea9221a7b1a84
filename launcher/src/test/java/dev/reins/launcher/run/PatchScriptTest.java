package dev.reins.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PatchScriptTest {
    @TempDir
    private Path directory;

    @Test
    void withoutGitItSaysSoAndPrintsNoPatch() throws Exception {
        var script = new ProcessBuilder(Scripts.argv("patch", "mark", directory + "/store", "true"))
                .directory(directory.toFile());
        script.environment().put("PATH", directory.toString());

        HostCommand result =
                HostCommand.run(script, new byte[0], new TimeLimit("The script", Duration.ofMinutes(1)), "");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.stderr())
                .startsWith("git is not installed in the sandbox.")
                .contains("workspace.packages");
        assertThat(directory).isEmptyDirectory();
    }
}
