package dev.reins.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackgroundServerIT {
    @TempDir
    Path home;

    private Cli reins;

    @BeforeEach
    void newUser() throws IOException {
        reins = new Cli(home);
    }

    @AfterEach
    void stopServer() throws Exception {
        reins.run("down", "--cancel").exited(0);
        assertThat(reins.processes()).isEmpty();
    }

    @Test
    void aTypoStartsNothing() throws Exception {
        assertThat(reins.run("run", "--harness", "codx", "hello").exited(2).err())
                .contains("codex");
        assertThat(reins.run("ls").exited(1).err()).contains("reins up");
        assertThat(reins.data()).doesNotExist();
    }

    @Test
    void aFollowerAndItsRunOutliveTheServerThatTwoRunsRacedToStart() throws Exception {
        String config = Files.writeString(home.resolve("host.yaml"), "launcher: {providers: [host]}")
                .toString();
        Path gate = home.resolve("gate");
        Cli.Started quick = reins.start("run", "--config", config, "--", "echo", "quick");
        Cli.Started slow = reins.start(
                "run",
                "--config",
                config,
                "--id",
                "slow",
                "--",
                "sh",
                "-c",
                "echo before; until [ -e \"$0\" ]; do sleep 0.1; done; echo after",
                gate.toString());
        Cli.Result first = quick.finish().exited(0);
        slow.printed("before");

        assertThat(reins.run("down").exited(0).err()).contains("Still active: slow");
        Files.createFile(gate);
        reins.run("up", "--detach", "--port", "0", "--config", config).exited(0);

        Cli.Result second = slow.finish().exited(0);
        assertThat(first.out() + second.out()).isEqualTo("quick\nbefore\nafter\n");
        assertThat(first.err() + second.err())
                .containsOnlyOnce("Started a server")
                .contains("Reconnected");
    }

    @Test
    void aRunIsRefusedWithTheRemedyWhereLocalDoesNotWork() throws Exception {
        reins.breakBubblewrap();

        assertThat(reins.run("run", "--", "true").exited(2).err())
                .contains("The local provider cannot start a sandbox", "namespaces");
    }
}
