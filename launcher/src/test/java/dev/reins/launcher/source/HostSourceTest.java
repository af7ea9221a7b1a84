package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostSourceTest {
    private static final Duration LIMIT = Duration.ofSeconds(60);
    private static final String SNAPSHOT = "find . -printf '%p %T@ %C@ %n %s\\n' | sort";

    @TempDir
    Path root;

    private Path source;
    private int copies;

    @BeforeEach
    void makeRepository() throws Exception {
        source = Files.createDirectory(root.resolve("my: \"repo\""));
        sh(source, """
                git init -q -b main; mkdir dir; echo 1 | tee edited deleted dir/file; echo '*.log' >.gitignore
                git add .; git commit -qm one; git tag -a v1 -m v1; git branch side
                echo 2 >edited; git commit -qam two; git commit -q --allow-empty -m three""");
    }

    @Test
    void keepsUncommittedChangesAndLeavesTheSourceUntouched() throws Exception {
        sh(source, """
                echo 3 >edited; rm deleted; echo staged >new; git add new; echo later >>new; echo x >ignored.log
                echo x >forced.log; git add -f forced.log; echo x >run; chmod 750 run; ln -s ../outside link; mkfifo fifo
                echo x >"$(printf 'odd \\377+%%\\nname')"
                """);
        String status = sh(source, "git status --porcelain --branch");
        sh(source, """
                printf '#!/bin/sh\\ntouch ran\\n' >.git/hooks/post-index-change; chmod +x .git/hooks/post-index-change
                git config core.fsmonitor .git/hooks/post-index-change; git config filter.f.clean 'touch ran'
                echo '* filter=f' >.git/info/attributes; git remote add origin https://me:secret@example.invalid/r""");
        String before = sh(source, SNAPSHOT);
        Path copy = copy(source, null, null);

        assertThat(sh(source, SNAPSHOT)).isEqualTo(before);
        assertThat(sh(copy, "git status --porcelain --branch")).isEqualTo(status);
        assertThat(sh(
                        copy,
                        "git show :new; git log --format=%s; git describe --abbrev=0; stat -c %a run; readlink link"))
                .isEqualTo("staged\nthree\ntwo\none\nv1\n750\n../outside");
        assertThat(copy.toFile().list()).doesNotContain("ignored.log", "fifo", "ran");
        assertThat(copy.resolve(".git/config")).content().doesNotContain("secret", "fsmonitor");
        assertThat(copy.resolve(".git/hooks")).doesNotExist();
    }

    @Test
    void leavesOutStashesAndWhatIsHidden() throws Exception {
        String blobs = sh(source, """
                echo stashed >edited; git hash-object edited; git stash -q
                mkdir data; echo token >data/staged; git add data; git hash-object data/staged; echo x >data/loose""");
        Path alias = Files.createSymbolicLink(root.resolve("alias"), source.resolve("data"));
        Path copy = copy(source, null, null, alias);
        assertThat(copy.resolve("data")).doesNotExist();
        assertThat(sh(copy, "git cat-file --batch-all-objects --batch-check")).doesNotContain(blobs.split("\n"));
        assertThat(copy(source, "v1", null, source.resolve("dir")).resolve("dir"))
                .doesNotExist();
        assertThatThrownBy(() -> copy(source.resolve("data"), null, null, alias))
                .hasMessageContaining("hidden");
    }

    @Test
    void followsNoLinkThatReplacedATrackedDirectory() throws Exception {
        sh(source, "mv dir ../outside; ln -s ../outside dir");
        String before = sh(root.resolve("outside"), SNAPSHOT);
        assertThat(copy(source, null, null).resolve("dir")).isSymbolicLink();
        assertThat(sh(root.resolve("outside"), SNAPSHOT)).isEqualTo(before);
    }

    @Test
    void aRefGivesACleanCheckout() throws Exception {
        String commit = sh(
                source,
                "echo dirty | tee edited untracked >/dev/null; git update-ref refs/remotes/origin/far v1^0; git rev-parse --short side");
        Map.of("side", "side", "far", "far", "v1", "HEAD (no branch)", commit, "HEAD (no branch)")
                .forEach((ref, head) -> assertThat(sh(copy(source, ref, null), "git status -sb; cat edited"))
                        .isEqualTo("## " + head + "\n1"));
        assertThatThrownBy(() -> copy(source, "--all", null)).hasMessageContaining("no branch, tag or commit --all");
    }

    @Test
    void depthCutsTheHistory() {
        assertThat(sh(copy(source, null, 1), "git log --all --format=%s")).isEqualTo("three");
        assertThat(sh(copy(source, "main", 2), "git log --all --format=%s")).isEqualTo("three\ntwo");
        assertThat(sh(copy(source, null, 9), "git rev-list --count HEAD")).isEqualTo("3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "git worktree add -q ../other side; echo x >../other/new",
                "git clone -q . ../other; git -C ../other checkout -q --detach v1",
                "git clone -q --no-local --depth 1 . ../other",
                "git clone -q --shared . ../other",
                "git clone -q --sparse . ../other",
                "git init -q ../other",
                "git init -q ../other; cd ../other; echo x | tee a b; git add a",
                "git init -q --object-format=sha256 ../other; cd ../other; echo x >a; git add a; git commit -qm a",
                "git clone -q . ../other; cd ../other; git checkout -q side; echo 9 >edited; git commit -qam 9; git merge main || true"
            })
    void copiesEveryKindOfRepository(String make) {
        sh(source, make);
        String describe = "git status -s; git branch --show-current; git log --format=%H 2>/dev/null || true; ls";
        Path other = root.resolve("other");
        assertThat(sh(copy(other, null, null), describe)).isEqualTo(sh(other, describe));
    }

    @Test
    void checksOutABareRepository() {
        sh(source, "git clone -q --bare . ../bare.git");
        assertThat(sh(copy(root.resolve("bare.git"), null, null), "git status -sb; cat edited"))
                .isEqualTo("## main\n2");
    }

    @Test
    void copiesARepositoryOfAnotherOwner() {
        assumeTrue(sh(root, "id -u").equals("0"), "only root can give files away");
        sh(source, "echo 3 >edited; chown -R 12345 .");
        assertThat(sh(copy(source, null, null), "git status -s; stat -c %u edited"))
                .isEqualTo("M edited\n0");
    }

    @Test
    void copiesTheFilesOfSubmodulesAndNestedRepositories() {
        sh(source, """
                git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub
                git commit -qm sub; echo x >sub/build.log; git init -q nested; echo x >nested/file""");
        Path copy = copy(source, null, null);
        assertThat(copy.resolve("sub").toFile().list())
                .containsExactlyInAnyOrder(".gitignore", "deleted", "dir", "edited");
        assertThat(copy.resolve("nested").toFile().list()).containsExactly("file");
    }

    @Test
    void anyOtherDirectoryIsCopiedPlainlyEvenIntoItself() throws Exception {
        Path plain = source.resolve("dir");
        sh(plain, "mkdir empty; echo x >a.log; mkfifo fifo");
        HostSource.copy(plain, null, null, plain.resolve("copy"), List.of(), LIMIT);
        assertThat(plain.resolve("copy").toFile().list()).containsExactlyInAnyOrder("file", "empty", "a.log");
        assertThatThrownBy(() -> copy(plain, "main", null)).hasMessageContaining("not the top of a git repository");
        assertThatThrownBy(() -> copy(root.resolve("absent"), null, null)).hasMessageContaining("not a directory");
    }

    @Test
    void stopsWhenInterruptedOrOutOfTime() {
        assertThatThrownBy(() -> HostSource.copy(source, null, null, root.resolve("late"), List.of(), Duration.ZERO))
                .hasMessageContaining("did not finish");
        Thread.currentThread().interrupt();
        assertThatThrownBy(
                        () -> HostSource.copy(source.resolve("dir"), null, null, root.resolve("cut"), List.of(), LIMIT))
                .isInstanceOf(InterruptedException.class);
    }

    /** Copies, and checks that a repository that results is whole without the original. */
    private Path copy(Path from, String ref, Integer depth, Path... hidden) {
        Path target = root.resolve("copy" + copies++);
        try {
            HostSource.copy(from, ref, depth, target, List.of(hidden), LIMIT);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
        sh(target, "test ! -e .git/objects/info/alternates; test ! -e .git || git fsck --strict");
        return target;
    }

    private String sh(Path directory, String script) {
        var program = new ProcessBuilder("sh", "-ec", script).directory(directory.toFile());
        program.environment().keySet().retainAll(Set.of("PATH"));
        for (String role : List.of("AUTHOR", "COMMITTER")) {
            program.environment()
                    .putAll(Map.of("GIT_" + role + "_NAME", "Test", "GIT_" + role + "_EMAIL", "test@example.invalid"));
        }
        try {
            HostCommand result = HostCommand.run(program, new byte[0], new TimeLimit(script, LIMIT), "");
            assertThat(result.status()).as("%s: %s", script, result.stderr()).isZero();
            return new String(result.stdout(), ISO_8859_1).strip();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
