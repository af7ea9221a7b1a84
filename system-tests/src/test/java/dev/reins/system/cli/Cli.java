package dev.reins.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.Main;
import dev.reins.schemas.Json;
import dev.reins.schemas.Text;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Stranger;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Runs the real {@code bin/reins} for a user whose data and temporary files are in one directory. */
final class Cli {
    private static final Duration PATIENCE = Duration.ofSeconds(150);
    static final String SCRIPT =
            Path.of(System.getProperty("reins.root"), "bin/reins").normalize().toString();

    final Path home;
    final Map<String, String> environment = new HashMap<>();

    private final List<String> program = new ArrayList<>(List.of(SCRIPT));

    record Result(int exitCode, byte[] stdout, String err) {
        String out() {
            return new String(stdout, UTF_8);
        }

        Result exited(int expected) {
            assertThat(exitCode)
                    .as("the exit code, after:%n%s%n%s", Text.cap(out(), 2000), err)
                    .isEqualTo(expected);
            return this;
        }

        JsonNode json() {
            return Json.read(out().lines().toList().getLast().getBytes(UTF_8), JsonNode.class);
        }
    }

    record Started(Process process, Path out, Path err) {
        Started printed(String text) {
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(20))
                    .untilAsserted(() -> assertThat(Files.readString(out) + Files.readString(err))
                            .contains(text));
            return this;
        }

        Result finish() throws IOException, InterruptedException {
            if (!process.waitFor(PATIENCE)) {
                process.destroyForcibly();
                throw new AssertionError("It did not end: " + Files.readString(err));
            }
            return new Result(process.exitValue(), Files.readAllBytes(out), Files.readString(err));
        }
    }

    Cli(Path home) throws IOException {
        this.home = home;
        environment.put("REINS_DATA", data().toString());
        environment.put(
                "REINS_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + Files.createDirectories(temporary()));
        environment.put("LC_ALL", "C.UTF-8");
    }

    Path data() {
        return home.resolve("data");
    }

    Path temporary() {
        return home.resolve("tmp");
    }

    /** From now on it is the release archive that runs: unpacked, read-only, and for a user who is not root. */
    Path useRelease() throws IOException, InterruptedException {
        String name = "reins-" + Main.class.getPackage().getImplementationVersion();
        Path archive = Reins.ROOT.resolve("cli/target/" + name + ".tar.gz");
        assertThat(archive)
                .as("the archive, which -Dquick makes only with -Prelease")
                .exists();
        environment.put("HOME", home.toString());
        environment.put("REINS_CACHE", home.resolve("cache").toString());
        Reins.install("codex");
        Stranger.copyPin("codex", home.resolve("cache"));
        program.clear();
        program.addAll(Stranger.takeOver(home, home));
        Path release = home.resolve(name);
        for (List<String> step :
                List.of(List.of("tar", "-xzf", archive.toString()), List.of("chmod", "-R", "a-w", name))) {
            spawn(home, step).finish().exited(0);
        }
        program.add(release.resolve("bin/reins").toString());
        return release;
    }

    /** As on a machine that forbids user namespaces. */
    void breakBubblewrap() throws IOException {
        Path bin = Files.createDirectories(home.resolve("bin"));
        Files.writeString(
                bin.resolve("bwrap"), "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n");
        Files.setPosixFilePermissions(bin.resolve("bwrap"), PosixFilePermissions.fromString("rwxr-xr-x"));
        environment.put("PATH", bin + ":" + System.getenv("PATH"));
    }

    Result run(String... arguments) throws IOException, InterruptedException {
        return start(arguments).finish();
    }

    Started start(String... arguments) throws IOException {
        return spawn(home, Stream.concat(program.stream(), Stream.of(arguments)).toList());
    }

    /** In the script, {@code "$0"} is {@code bin/reins}. */
    Result shell(Path directory, String script) throws IOException, InterruptedException {
        return spawn(directory, List.of("bash", "-eo", "pipefail", "-c", script, SCRIPT))
                .finish();
    }

    private Started spawn(Path directory, List<String> command) throws IOException {
        Path out = Files.createTempFile(home, "out", "");
        Path err = Files.createTempFile(home, "err", "");
        var builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeAll(Set.of("REINS_URL", "REINS_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY"));
        builder.environment().putAll(environment);
        return new Started(builder.start(), out, err);
    }

    /** The processes that work in this user's directory or name it. */
    List<String> processes() {
        return ProcessHandle.allProcesses()
                .map(process -> workingDirectory(process) + " "
                        + process.info().commandLine().orElse(""))
                .filter(description -> description.contains(home.toString()))
                .toList();
    }

    private static String workingDirectory(ProcessHandle process) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"))
                    .toString();
        } catch (IOException gone) {
            return "";
        }
    }
}
