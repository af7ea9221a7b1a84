package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveScriptTest {
    /** Every entry of the workspace with its kind, mode, target and content. */
    private static final String LISTING =
            "find . -name node_modules -prune -o -printf '%p %y %m %l\\n' | sort; find . -name node_modules -prune -o -type f -exec cksum {} + | sort";

    @TempDir
    private Path directory;

    @BeforeEach
    void makeTwoSandboxesAndAVolume() throws IOException {
        for (String path : List.of("old/work", "old/home", "new/work", "new/home", "volume")) {
            Files.createDirectories(directory.resolve(path));
        }
    }

    @Test
    void workComesBackExactlyWhateverTheSetupDidToIt() throws Exception {
        shell("old", """
            git init -q; mkdir -p out empty 'a [b]*/node_modules' locked
            printf 'out\\n.env\\nnode_modules\\n' >.gitignore
            echo film >out/video.mp4; echo x=1 >.env; echo mine >log; echo odd >'new
            line'; echo kept >locked/file; chmod 555 locked; chmod 755 log; ln -s nowhere link
            echo old >'a [b]*/node_modules/dep'; git add log; echo memo >~/memo
            """);
        String sum = save(1, 0);

        assertThat(archive("new", "restore", "1", sum).stderr()).contains("reins: ", "a [b]*/node_modules");
        shell(
                "new",
                "cd a*; [ ! -e node_modules ]; mkdir node_modules; echo rebuilt >node_modules/dep; cd ..; echo setup >>log; rm .env; touch generated; echo setup >~/memo");
        assertThat(archive("new", "revert", "1", sum).status()).isZero();

        assertThat(shell("new", LISTING)).isEqualTo(shell("old", LISTING)).contains("video.mp4", ".git/index");
        assertThat(shell("new", "cat a*/node_modules/dep ~/memo")).isEqualTo("rebuilt\nmemo\n");
    }

    @Test
    void dependenciesAreLeftOutUnlessTrackedAndSoAreSettingsAndKeys() throws Exception {
        shell("old", """
            git init -q; mkdir -p vendored/node_modules env/lib target src/target ~/.cache ~/.codex/sessions
            touch vendored/node_modules/patched env/pyvenv.cfg env/lib/x target/CACHEDIR.TAG src/target/Main.java
            git add vendored; cd; touch .cache/x .codex/auth.json .codex/config.toml .codex/sessions/one
            """);

        archive("new", "restore", "1", save(1, 0, ".codex/config.toml"));

        assertThat(shell("new", "find . -name .git -prune -o -type f -print; cd; find . -type f")
                        .lines())
                .containsExactlyInAnyOrder(
                        "./vendored/node_modules/patched",
                        "./src/target/Main.java",
                        "./.codex/sessions/one",
                        "./.reins/left-out");
    }

    @Test
    void codexsIndexIsDroppedOnlyWhereHomeHasMoved() throws Exception {
        shell(
                "old",
                "cd; mkdir -p .codex/sessions; touch .codex/sessions/one; echo ~/.codex/sessions/one >.codex/state_5.sqlite");
        String sum = save(1, 0);

        archive("new", "restore", "1", sum);
        archive("new", "revert", "1", sum);
        archive("old", "restore", "1", sum);

        assertThat(shell("new", "cd; find .codex -type f")).isEqualTo(".codex/sessions/one\n");
        assertThat(directory.resolve("old/home/.codex/state_5.sqlite")).exists();
    }

    @Test
    void aSaveKeepsTheInheritedArchiveAndLaterOnesAndRemovesTheRest() throws Exception {
        save(1, 0);
        save(2, 1);
        Files.writeString(directory.resolve("volume/3.workspace.tar.gz"), "cut short");
        save(10, 2);
        save(4, 2);

        assertThat(shell("old", "ls ../../volume | cut -d . -f 1 | sort -nu")).isEqualTo("2\n4\n10\n");
    }

    @Test
    void anArchiveFromATurnsStartOutlastsThatTurnsSaveAndThenGoesLikeAnyOther() throws Exception {
        String turns = "ls ../../volume | cut -d . -f 1 | sort -nu";
        save(1, 0);
        save(2, 1);
        String atStart = save(-3, 2);
        save(3, 2);
        assertThat(shell("old", turns)).isEqualTo("-3\n2\n3\n");
        assertThat(archive("new", "restore", "-3", atStart).status()).isZero();

        save(4, -3);
        assertThat(shell("old", turns)).isEqualTo("-3\n4\n");
        save(5, 4);
        assertThat(shell("old", turns)).isEqualTo("4\n5\n");
    }

    @Test
    void anArchiveThatIsDamagedMissingOrAnotherTurnsIsNotUnpacked() throws Exception {
        shell("old", "echo one >file");
        String first = save(1, 0);
        shell("old", "echo two >file");
        String second = save(2, 1);
        Files.writeString(directory.resolve("volume/1.home.tar.gz"), "damaged");

        assertThat(archive("new", "restore", "1", first).status()).isEqualTo(3);
        assertThat(archive("new", "restore", "2", first).status()).isEqualTo(3);
        assertThat(archive("new", "restore", "3", second).status()).isEqualTo(3);
        assertThat(directory.resolve("new/work")).isEmptyDirectory();
    }

    @Test
    void aFileThatTheVolumeRefusesFailsTheSave() throws Exception {
        Files.createDirectory(directory.resolve("volume/1.home.tar.gz"));

        HostCommand result = archive("old", "save", "1", "0");

        assertThat(result.status()).isNotZero();
        assertThat(result.stderr()).doesNotContain("checksum");
    }

    private String save(int turn, int keep, String... settings) throws Exception {
        String[] arguments = Stream.concat(Stream.of("" + turn, "" + keep), Stream.of(settings))
                .toArray(String[]::new);
        HostCommand result = archive("old", "save", arguments);
        assertThat(result.status()).as(result.stderr()).isZero();
        return result.stderr().substring(result.stderr().lastIndexOf(' ') + 1);
    }

    private HostCommand archive(String sandbox, String action, String... arguments) throws Exception {
        return run(
                sandbox,
                Scripts.argv(
                        "archive",
                        Stream.concat(Stream.of(action, directory + "/volume"), Stream.of(arguments))
                                .toArray(String[]::new)));
    }

    private String shell(String sandbox, String script) throws Exception {
        HostCommand result = run(sandbox, List.of("sh", "-ec", script));
        assertThat(result.status()).as(result.stderr()).isZero();
        return new String(result.stdout(), UTF_8);
    }

    private HostCommand run(String sandbox, List<String> argv) throws Exception {
        var command = new ProcessBuilder(argv)
                .directory(directory.resolve(sandbox + "/work").toFile());
        command.environment().put("HOME", directory.resolve(sandbox + "/home").toString());
        return HostCommand.run(command, new byte[0], new TimeLimit("The script", Duration.ofMinutes(1)), "");
    }
}
