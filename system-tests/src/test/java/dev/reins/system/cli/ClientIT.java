package dev.reins.system.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.ServerInfo;
import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.system.fixture.Gate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client commands, against one server whose model demands a key. */
class ClientIT {
    private static final String KEY = "dummy-key-for-the-loopback-model";

    @TempDir
    static Path home;

    private static Cli reins;
    private static ScriptedModelServer model;

    @BeforeAll
    static void startServer() throws Exception {
        model = ScriptedModelServer.start(
                0,
                request -> ("Bearer " + KEY).equals(request.headers().getFirst("Authorization"))
                        ? OptionalInt.empty()
                        : OptionalInt.of(401));
        reins = new Cli(home);
        reins.environment.put("MODEL_KEY", KEY);
        Files.writeString(home.resolve("config.yaml"), """
                secrets: { MODEL_KEY: { env: MODEL_KEY } }
                models: { codex: { baseUrl: "%s", keySecret: MODEL_KEY } }
                """.formatted(model.baseUrl()));
        reins.run("up", "--detach", "--port", "0", "--config", "config.yaml").exited(0);
    }

    @AfterAll
    static void stopServer() throws Exception {
        model.close();
        reins.run("down", "--cancel").exited(0);
    }

    @Test
    void codexWorksOnACopyThatHasTheUncommittedChanges() throws Exception {
        Path repo = Files.createDirectory(home.resolve("repo"));
        reins.shell(repo, """
                git init -q; echo committed > notes.txt; git add .
                git -c user.name=T -c user.email=t@example.com -c commit.gpgsign=false commit -qm First
                echo uncommitted >> notes.txt; echo untracked > new.txt
                """).exited(0);
        String fingerprint = "find . -printf '%p %m %T@\\n' -type f -exec sha256sum {} + | sort";
        String before = reins.shell(repo, fingerprint).exited(0).out();

        Cli.Result run = reins.shell(repo, """
                "$0" run --harness codex --repo . "RUN: sed -i s/uncommitted/edited/ notes.txt && git add .; cat notes.txt new.txt"
                """).exited(0);

        assertThat(run.out()).containsSubsequence("│ committed", "│ edited", "│ untracked");
        assertThat(run.err()).contains("succeeded", "tokens in").doesNotContain(KEY);
        assertThat(reins.shell(repo, fingerprint).out()).contains(".git/index").isEqualTo(before);
    }

    @Test
    void aThreadsSecondTurnSaysWhyItWaitsAndTakesTheSameRepository() throws Exception {
        Files.writeString(Files.createDirectory(home.resolve("plain")).resolve("log"), "zero\n");
        try (var gate = new Gate()) {
            reins.run(
                            "run",
                            "-d",
                            "--thread",
                            "talk",
                            "--repo",
                            "plain",
                            "--",
                            "sh",
                            "-c",
                            "echo one >>log; " + gate.pass())
                    .exited(0);
            Cli.Started second = reins.start(
                            "run",
                            "--thread",
                            "talk",
                            "--repo",
                            "plain",
                            "--priority",
                            "5",
                            "--pool",
                            "default",
                            "--concurrency-key",
                            "k",
                            "--",
                            "cat",
                            "log")
                    .printed("Waiting for the earlier runs of thread talk");
            gate.open();

            assertThat(second.finish().exited(0).out()).isEqualTo("zero\none\n");
        }
        assertThat(reins.run("ls", "--thread", "talk", "--json")
                        .exited(0)
                        .json()
                        .path("runs"))
                .hasSize(2);
    }

    @Test
    void aFloodArrivesByteForByteAndAClosedPipeEndsQuietly() throws Exception {
        String lines = IntStream.rangeClosed(1, 200_000).mapToObj(n -> n + "\n").collect(Collectors.joining());

        assertThat(reins.run("run", "--id", "flood", "--", "sh", "-c", "seq 200000; printf '\\377\\033[0m'")
                        .exited(0)
                        .stdout())
                .isEqualTo((lines + "ÿ\033[0m").getBytes(ISO_8859_1));
        assertThat(reins.shell(home, "\"$0\" attach flood | head -1")
                        .exited(141)
                        .err()
                        .lines())
                .allMatch(line -> line.startsWith("· "));
    }

    @Test
    void aFailedRunCanBeListedShownAndErased() throws Exception {
        Cli.Result run = reins.run("run", "--json", "--id", "bad", "--label", "kind=a b&c", "--", "sh", "-c", "exit 7")
                .exited(1);
        assertThat(run.json().path("exitCode").asInt()).isEqualTo(7);
        assertThat(run.out().lines()).hasSize(run.json().path("lastSeq").asInt() + 1);

        assertThat(reins.run("ls", "--status", "failed", "--label", "kind=a b&c")
                        .exited(0)
                        .out())
                .matches("RUN .*\nbad +failed \\(harness_failed\\) +exec .*kind=a b&c\n");
        assertThat(reins.run("show", "bad").exited(0).out()).contains("Exit code 7");
        assertThat(reins.run("rm", "unknown", "bad").exited(2).out()).isEqualTo("bad erased\n");
        assertThat(reins.run("show", "bad").exited(2).err()).contains("There is no run bad");
    }

    @Test
    void aSignalDetachesAndACancelEndsTheRun() throws Exception {
        Cli.Started run = reins.start("run", "--id", "long", "--", "sh", "-c", "echo begun; sleep 300")
                .printed("begun");
        run.process().destroy();
        assertThat(run.finish().err()).contains("reins attach long");

        Cli.Started attached = reins.start("attach", "long").printed("begun");
        assertThat(reins.run("cancel", "long").exited(0).out()).startsWith("long cancelled");
        attached.finish().exited(3);
    }

    @Test
    void aConfigurationThatWouldBeIgnoredIsRefused() throws Exception {
        Files.writeString(home.resolve("other.yaml"), "launcher: {slots: 1}");

        assertThat(reins.run("run", "--config", "other.yaml", "--", "true")
                        .exited(2)
                        .err())
                .contains("reins down");
    }

    @Test
    void theEnvironmentNamesAServer() throws Exception {
        ServerInfo server = new DataDirectory(reins.data()).runningServer().orElseThrow();
        var elsewhere = new Cli(Files.createDirectory(home.resolve("elsewhere")));
        elsewhere.environment.put("REINS_URL", server.url() + "/");
        elsewhere.environment.put("REINS_TOKEN", requireNonNull(server.token()));

        assertThat(elsewhere
                        .run("run", "--detach", "--json", "--id", "far", "--", "true")
                        .exited(0)
                        .json()
                        .path("runId")
                        .asText())
                .isEqualTo("far");
        assertThat(elsewhere.data()).doesNotExist();
    }
}
