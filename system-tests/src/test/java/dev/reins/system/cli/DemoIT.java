package dev.reins.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @TempDir
    Path home;

    private Cli reins;

    @BeforeEach
    void newUser() throws IOException {
        reins = new Cli(home);
    }

    @AfterEach
    void nothingIsLeft() {
        assertThat(reins.processes()).isEmpty();
        assertThat(reins.temporary()).isEmptyDirectory();
        assertThat(reins.data()).doesNotExist();
    }

    @Test
    void theReleaseHasCodexEditAFileInASandboxForAUserWhoIsNotRoot() throws Exception {
        Path release = reins.useRelease();
        assertThat(release.resolve("LICENSE")).content().contains("Apache License");
        assertThat(release.resolve("docs/cli.md")).exists();

        Cli.Result demo = reins.run("demo").exited(0);

        assertThat(demo.out())
                .containsSubsequence("│ Hello, wrold!", "$ sed", "│ Hello, world!", "-Hello, wrold!\n+Hello, world!");
        assertThat(demo.err())
                .contains("demo succeeded", "1 file changed (+1 -1); see `reins diff demo`", "Try next")
                .doesNotContain("NO SANDBOX");
    }

    @Test
    void withoutASandboxItSaysSoAndASignalStillCleansUp() throws Exception {
        reins.breakBubblewrap();
        Cli.Started demo = reins.start("demo").printed("│ Hello, wrold!");
        demo.process().destroy();

        assertThat(demo.finish().err()).contains("NO SANDBOX", "No permissions to create new namespace");
    }
}
