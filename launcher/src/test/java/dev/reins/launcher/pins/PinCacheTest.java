package dev.reins.launcher.pins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reins.harnesses.Architecture;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Pins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With stand-ins for npm and micromamba. {@code PinnedCodexTest} installs with the real one. */
class PinCacheTest {
    private static final Pin PIN =
            new Pin("codex", Pin.Form.NATIVE, false, List.of("node_modules/@openai/codex/agent"), Architecture.X64);
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final String INSTALL =
            "umask 077; mkdir -p node_modules/@openai/codex; install -m 700 /dev/null " + PIN.shipped();

    @TempDir
    Path root;

    @Test
    void installsOnceForManyCallersAndForEveryUid() throws Exception {
        PinCache cache = withNpm("echo \"$1 $2\" >>$TEST/calls; " + INSTALL);
        Files.createDirectories(root.resolve("cache/.work/codex/staging/abandoned"));
        assertThat(cache.installed(PIN)).isEmpty();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Path> install = () -> cache().install(PIN, LIMIT);
            for (var result : threads.invokeAll(Collections.nCopies(8, install))) {
                assertThat(cache.installed(PIN)).contains(result.get());
            }
        }
        Path home = cache.installed(PIN).orElseThrow();
        assertThat(home.getFileName().toString()).matches("codex-[0-9a-f]{12}");
        assertThat(root.resolve("calls")).hasContent("ci --ignore-scripts");
        for (Path path : List.of(home, home.resolve("node_modules"), home.resolve(PIN.executable()))) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                    .isEqualTo("rwxr-xr-x");
        }
        assertThat(root.resolve("cache").toFile().list())
                .containsExactlyInAnyOrder(".work", home.getFileName().toString());
        assertNothingStaged();
    }

    @Test
    void eachArchitectureIsFetchedForLinuxIntoADirectoryOfItsOwn() throws Exception {
        PinCache cache = withNpm("echo \"$@\" >$TEST/arguments; " + INSTALL);
        Path x64 = cache.install(PIN.on("x86_64"), LIMIT);
        assertThat(cache.installed(PIN.on("aarch64"))).isEmpty();

        assertThat(cache.install(PIN.on("aarch64"), LIMIT)).isNotEqualTo(x64);
        assertThat(root.resolve("arguments")).content().contains("--ignore-scripts", "--os=linux --cpu=arm64");
        assertThatThrownBy(() -> PIN.on("s390x")).hasMessageContaining("no build of codex for Linux on s390x");
    }

    @Test
    void theLocksCoverArmWhereTheDocsSaySo() {
        assertThat(Stream.of(Pins.CODEX, Pins.GROK, Pins.CLAUDE_CODE, Pins.CODEX_ACP)
                        .filter(pin -> new Locks(pin.on(Architecture.ARM64)).coverItsArchitecture()))
                .containsExactly(Pins.CODEX, Pins.CLAUDE_CODE);
    }

    @Test
    void replacesADamagedInstallation() throws Exception {
        PinCache cache = withNpm(INSTALL);
        Files.delete(cache.install(PIN, LIMIT).resolve(PIN.executable()));
        assertThat(cache.install(PIN, LIMIT).resolve(PIN.executable())).isExecutable();
    }

    @Test
    void failuresNameTheRemedyAndLeaveNothing() {
        assertThatThrownBy(() -> cache().install(PIN, LIMIT)).hasMessageContaining("Install Node.js");
        assertThatThrownBy(() -> withNpm("echo offline >&2; exit 1").install(PIN, LIMIT))
                .hasMessageContainingAll("offline", PinCache.command(PIN));
        assertThatThrownBy(() -> withNpm("exit 0").install(PIN, LIMIT))
                .hasMessageContaining("could not download all of codex");
        assertThatThrownBy(() -> withNpm("exec sleep 600").install(PIN, Duration.ofMillis(200)))
                .hasMessageContaining("did not finish");
        assertThat(root.resolve("cache").toFile().list()).containsExactly(".work");
        assertNothingStaged();
    }

    @Test
    void anInterruptEndsNpm() throws Exception {
        PinCache cache = withNpm("echo $$ >$TEST/draft; mv $TEST/draft $TEST/pid; exec sleep 600");
        var install = new FutureTask<>(() -> cache.install(PIN, LIMIT));
        Thread installer = Thread.startVirtualThread(install);
        await().until(() -> Files.exists(root.resolve("pid")));
        installer.interrupt();
        assertThatThrownBy(install::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(ProcessHandle.of(
                        Long.parseLong(Files.readString(root.resolve("pid")).strip())))
                .isEmpty();
        assertThat(root.resolve("cache").toFile().list()).containsExactly(".work");
        assertNothingStaged();
    }

    @Test
    void theDefaultDirectoryFollowsTheEnvironment() {
        assertThat(PinCache.defaultDirectory(Map.of("REINS_CACHE", "/r", "XDG_CACHE_HOME", "/x")))
                .hasToString("/r");
        assertThat(PinCache.defaultDirectory(Map.of("XDG_CACHE_HOME", "/x", "HOME", "/h")))
                .hasToString("/x/reins");
        assertThat(PinCache.defaultDirectory(Map.of("XDG_CACHE_HOME", "", "HOME", "/h")))
                .hasToString("/h/.cache/reins");
    }

    @Test
    void onePinDoesNotWaitForAnother() throws Exception {
        PinCache cache =
                withNpm("if grep -q grok package.json; then touch $TEST/began; exec sleep 600; fi; " + INSTALL);
        Pin slow =
                new Pin("grok", Pin.Form.BROTLI, false, List.of("node_modules/@xai-official/grok-linux-x64/grok.br"));
        Thread installer =
                Thread.startVirtualThread(new FutureTask<>(() -> cache.install(slow, Duration.ofMinutes(5))));
        try {
            await().until(() -> Files.exists(root.resolve("began")));
            assertThat(cache.install(PIN, LIMIT).resolve(PIN.executable())).isExecutable();
        } finally {
            installer.interrupt();
            installer.join();
        }
    }

    @Test
    void aBuildThatIsNotLockedIsAnObstacle() throws IOException {
        var unlocked = new Pin(
                "grok", Pin.Form.BROTLI, false, List.of("node_modules/@xai-official/grok-linux-riscv64/grok.br"));
        assertThat(withNpm(INSTALL).obstacle(unlocked).orElseThrow()).contains("pins no build of grok for Linux");
    }

    @Test
    void nodeNeedsMicromambaAndTheLockedArchives() throws IOException {
        var script = new Pin("codex-acp", Pin.Form.NODE_SCRIPT, true, PIN.files(), Architecture.X64);
        PinCache cache = withNpm(INSTALL);
        assertThat(cache.obstacle(PIN)).isEmpty();
        assertThatThrownBy(() -> cache.install(script, LIMIT))
                .hasMessageContainingAll("Install micromamba", PinCache.command(script));

        standIn("micromamba", """
        echo "$@" >$TEST/arguments
        for spec; do
          case $spec in [a-z]*=*) echo altered >"$CONDA_PKGS_DIRS/$(echo "$spec" | tr = -).conda" ;; esac
        done""");
        assertThatThrownBy(() -> cache.install(script, LIMIT)).hasMessageContaining("with the locked SHA-256");
        assertThat(root.resolve("arguments"))
                .content()
                .contains("--no-rc --override-channels --channel=conda-forge", "nodejs=24.");
        assertThat(cache.installed(script)).isEmpty();
    }

    private void assertNothingStaged() {
        assertThat(root.resolve("cache/.work/codex").toFile().list()).containsExactly(".lock");
    }

    private PinCache cache() {
        return new PinCache(root.resolve("cache"), new SearchPath(root.toString()));
    }

    private PinCache withNpm(String script) throws IOException {
        standIn("npm", script);
        return cache();
    }

    private void standIn(String name, String script) throws IOException {
        Path program = Files.writeString(root.resolve(name), "#!/bin/sh\nTEST=${0%/*}\n" + script + "\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }
}
