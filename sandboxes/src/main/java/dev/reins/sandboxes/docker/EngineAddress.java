package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the engine's socket as the docker command does. It reads files, and connects to nothing. */
public record EngineAddress(Map<String, String> environment, Path home, Path runDirectory) {
    private static final String UNIX = "unix://";

    public static EngineAddress ofThisProcess() {
        return new EngineAddress(
                System.getenv(),
                Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home"))),
                Path.of("/var/run"));
    }

    public static boolean isSocket(String host) {
        return host.startsWith(UNIX + "/") && host.indexOf('\0') < 0;
    }

    Path find(@Nullable String configured) throws IOException {
        if (configured != null) {
            return socket(configured, "providers.docker.host");
        }
        Optional<String> host = variable("DOCKER_HOST");
        if (host.isPresent()) {
            return socket(host.get(), "DOCKER_HOST");
        }
        Path settings = variable("DOCKER_CONFIG").map(Path::of).orElse(home.resolve(".docker"));
        Optional<String> named = variable("DOCKER_CONTEXT");
        String context = named.isPresent()
                ? named.get()
                : read(settings.resolve("config.json")).path("currentContext").asText();
        return context.isEmpty() || context.equals("default") ? usualSocket() : ofContext(settings, context);
    }

    private static Path ofContext(Path settings, String context) throws IOException {
        Path meta = settings.resolve("contexts/meta").resolve(sha256(context)).resolve("meta.json");
        String host = read(meta).at("/Endpoints/docker/Host").asText();
        if (host.isEmpty()) {
            throw new IOException(
                    "The Docker context '%s' does not exist. Choose one with `docker context use`, or set providers.docker.host."
                            .formatted(context));
        }
        return socket(host, "The Docker context '%s'".formatted(context));
    }

    private Path usualSocket() throws IOException {
        List<Path> usual = Stream.of(
                        Stream.of(runDirectory.resolve("docker.sock"), home.resolve(".docker/run/docker.sock")),
                        variable("XDG_RUNTIME_DIR").stream()
                                .flatMap(user ->
                                        Stream.of(Path.of(user, "docker.sock"), Path.of(user, "podman/podman.sock"))),
                        Stream.of(runDirectory.resolve("podman/podman.sock")))
                .flatMap(paths -> paths)
                .toList();
        return usual.stream()
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> new IOException(
                        "There is no container engine at any of %s. Start Docker or Podman, or set providers.docker.host."
                                .formatted(usual)));
    }

    private static Path socket(String host, String source) throws IOException {
        if (!isSocket(host)) {
            throw new IOException(
                    "%s is not a unix:// address, and Reins reaches an engine only through its socket. Set providers.docker.host, such as to unix:///var/run/docker.sock."
                            .formatted(source));
        }
        return Path.of(host.substring(UNIX.length()));
    }

    private static JsonNode read(Path file) throws IOException {
        try {
            return Engine.JSON.readTree(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
        } catch (IOException e) {
            throw new IOException(
                    "%s cannot be read as JSON. Mend it, or set providers.docker.host.".formatted(file), e);
        }
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    private static String sha256(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Whether a socket is where the engine is looked for. */
    public boolean exists(@Nullable String configured) {
        try {
            return Files.exists(find(configured));
        } catch (IOException _) {
            return false;
        }
    }
}
