package dev.reins.launcher.pins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reins.harnesses.Pin;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a stand-in for npm. {@code PinnedCodexTest} installs with the real one. */
class PinCacheTest {
    private static final Pin PIN = new Pin("codex", Pin.Form.NATIVE, "node_modules/agent");
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final String INSTALL =
            "umask 077; mkdir node_modules; echo >node_modules/agent; chmod u+x node_modules/agent";

    @TempDir
    Path root;

    @Test
    void installsOnceForManyCallersAndForEveryUid() throws Exception {
        PinCache cache = withNpm("echo \"$1 $2\" >>../../calls; " + INSTALL);
        Files.createDirectories(root.resolve("cache/.installing-abandoned/node_modules"));
        assertThat(cache.installed(PIN)).isEmpty();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Path> install = () ->
                    new PinCache(root.resolve("cache"), root.resolve("npm").toString()).install(PIN, LIMIT);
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
                .containsExactlyInAnyOrder(".lock", home.getFileName().toString());
    }

    @Test
    void replacesADamagedInstallation() throws Exception {
        PinCache cache = withNpm(INSTALL);
        Files.delete(cache.install(PIN, LIMIT).resolve(PIN.executable()));
        assertThat(cache.install(PIN, LIMIT).resolve(PIN.executable())).isExecutable();
    }

    @Test
    void failuresNameTheRemedyAndLeaveNothing() {
        assertThatThrownBy(() -> new PinCache(
                                root.resolve("cache"), root.resolve("absent").toString())
                        .install(PIN, LIMIT))
                .hasMessageContaining("install Node.js");
        assertThatThrownBy(() -> withNpm("echo offline >&2; exit 1").install(PIN, LIMIT))
                .hasMessageContainingAll("offline", "reins install codex");
        assertThatThrownBy(() -> withNpm("exit 0").install(PIN, LIMIT)).hasMessageContaining("no executable");
        assertThatThrownBy(() -> withNpm("exec sleep 600").install(PIN, Duration.ofMillis(200)))
                .hasMessageContaining("did not finish");
        assertThat(root.resolve("cache").toFile().list()).containsExactly(".lock");
    }

    @Test
    void anInterruptEndsNpm() throws Exception {
        PinCache cache = withNpm("echo $$ >../../draft; mv ../../draft ../../pid; exec sleep 600");
        var install = new FutureTask<>(() -> cache.install(PIN, LIMIT));
        Thread installer = Thread.startVirtualThread(install);
        await().until(() -> Files.exists(root.resolve("pid")));
        installer.interrupt();
        assertThatThrownBy(install::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(ProcessHandle.of(
                        Long.parseLong(Files.readString(root.resolve("pid")).strip())))
                .isEmpty();
        assertThat(root.resolve("cache").toFile().list()).containsExactly(".lock");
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

    private PinCache withNpm(String script) throws IOException {
        Path npm = Files.writeString(root.resolve("npm"), "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(npm, PosixFilePermissions.fromString("rwx------"));
        return new PinCache(root.resolve("cache"), npm.toString());
    }
}
