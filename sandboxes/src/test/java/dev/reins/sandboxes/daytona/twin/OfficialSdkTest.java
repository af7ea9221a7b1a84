package dev.reins.sandboxes.daytona.twin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.fixture.Podman;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The double is checked by a client that it was not written with: Daytona's own. drive.mjs has the checks. */
class OfficialSdkTest {
    @TempDir
    Path scratch;

    @Test
    @Timeout(value = 8, unit = TimeUnit.MINUTES)
    void theOfficialSdkCanUseIt() throws Exception {
        Files.createSymbolicLink(scratch.resolve("node_modules"), installed().resolve("node_modules"));
        copy("drive.mjs");
        try (var daytona = DaytonaDouble.start()) {
            daytona.settings().pageSize(1);
            daytona.faults().on("GET /sandbox/throttled").always().rateLimit(1);
            var node = new ProcessBuilder(
                    "node", "drive.mjs", daytona.apiUrl(), DaytonaDouble.API_KEY, Podman.STOCK_IMAGE);
            node.environment().clear();
            node.environment().put("HOME", scratch.toString());
            node.environment().put("OTEL_SDK_DISABLED", "true");
            node.environment().put("MEGABYTES", System.getProperty("megabytes", "16"));

            assertThat(succeed(node.directory(scratch.toFile()), Duration.ofMinutes(2)))
                    .endsWith("agreed\n");
            assertThat(daytona.sandboxes()).isEmpty();
        }
    }

    /** It is large, so it is kept between test runs, under its lock file's hash. */
    private Path installed() throws Exception {
        Path lock = copy("package-lock.json");
        Path cache = Files.createDirectories(Path.of(System.getProperty("user.home"), ".cache", "reins-tests"));
        Path kept = cache.resolve("daytona-sdk-" + UUID.nameUUIDFromBytes(Files.readAllBytes(lock)));
        try (var channel = java.nio.channels.FileChannel.open(
                        Files.createDirectories(kept).resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE);
                var _ = channel.lock()) {
            if (Files.notExists(kept.resolve("done"))) {
                for (Path file : List.of(lock, copy("package.json"))) {
                    Files.copy(file, kept.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
                }
                var npm = new ProcessBuilder(
                        "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline");
                succeed(npm.directory(kept.toFile()), Duration.ofMinutes(5));
                Files.createFile(kept.resolve("done"));
            }
        }
        return kept;
    }

    private Path copy(String name) throws IOException {
        try (InputStream in = OfficialSdkTest.class.getResourceAsStream("/daytona-sdk/" + name)) {
            return Files.write(scratch.resolve(name), in.readAllBytes());
        }
    }

    private String succeed(ProcessBuilder command, Duration patience) throws Exception {
        Path log = scratch.resolve("log");
        Process process =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            boolean succeeded = process.waitFor(patience) && process.exitValue() == 0;
            assertThat(succeeded)
                    .as("%s printed: %s", command.command(), Files.readString(log))
                    .isTrue();
            return Files.readString(log);
        } finally {
            process.destroyForcibly();
        }
    }
}
