package dev.reins.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.LocalImages;
import dev.reins.system.fixture.Reins;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The repository's docker-compose.yml, as it stands, on the tests' own engine. */
final class Stack implements AutoCloseable {
    static final List<String> LAUNCHERS = List.of("launcher-1", "launcher-2");
    static final List<String> SERVICES = List.of("kafka", "projector", "gateway", "launcher-1", "launcher-2");

    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Podman engine = Podman.shared();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Path logs = Files.createDirectories(Reins.ROOT.resolve("system-tests/target/server-logs"));

    Stack() throws IOException {
        // As Docker does for the group `docker`.
        Files.setPosixFilePermissions(engine.socket(), PosixFilePermissions.fromString("rw-rw----"));
        // Podman leaves the timing of health checks to systemd, which may not be there.
        var _ = timer.scheduleWithFixedDelay(() -> SERVICES.forEach(this::check), 0, 3, TimeUnit.SECONDS);
    }

    static String container(String service) {
        return "reins-%s-1".formatted(service);
    }

    /** Runs a compose command that must succeed, and returns its standard output. */
    String compose(String... arguments) throws IOException, InterruptedException {
        Path out = logs.resolve("compose.out");
        Path err = logs.resolve("compose.err");
        var program = new ProcessBuilder(Stream.concat(
                                Stream.of("docker-compose", "--file=docker-compose.yml", "--env-file=/dev/null"),
                                Stream.of(arguments))
                        .toList())
                .directory(Reins.ROOT.toFile())
                .redirectInput(Path.of("/dev/null").toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        program.environment().keySet().retainAll(Set.of("PATH"));
        program.environment()
                .putAll(Map.of(
                        "DOCKER_CONFIG",
                        logs.resolveSibling("docker-config").toString(),
                        "DOCKER_HOST",
                        engine.host(),
                        "DOCKER_SOCKET",
                        engine.socket().toString(),
                        "DOCKER_GID",
                        Files.getAttribute(engine.socket(), "unix:gid").toString(),
                        // Podman has no BuildKit.
                        "DOCKER_BUILDKIT",
                        "0",
                        "BUILD_IMAGE",
                        LocalImages.MAVEN,
                        "RUNTIME_IMAGE",
                        Podman.STOCK_IMAGE,
                        "REINS_SANDBOX_IMAGE",
                        Podman.STOCK_IMAGE,
                        "OPENAI_API_KEY",
                        "dummy-key-of-the-launchers"));
        Process process = program.start();
        try {
            assertThat(process.waitFor(PATIENCE))
                    .as("compose %s ends", arguments[0])
                    .isTrue();
            assertThat(process.exitValue())
                    .as(Files.readString(out) + Files.readString(err))
                    .isZero();
            return Files.readString(out);
        } finally {
            process.destroyForcibly();
        }
    }

    /** From the host, with the token got as the docs say. */
    Api api() throws IOException, InterruptedException {
        JsonNode server = Api.parse(compose("exec", "-T", "gateway", "cat", "/var/lib/reins/server.json"));
        return new Api(URI.create("http://127.0.0.1:7420"), server.path("token").asText());
    }

    /** Runs the service's health check now. */
    Exited check(String service) {
        try {
            return Exited.run(engine.command("healthcheck", "run", container(service)), "");
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() throws IOException {
        timer.close();
        try {
            Files.writeString(logs.resolve("compose.log"), compose("logs", "--no-color"));
            compose("down", "--volumes");
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
