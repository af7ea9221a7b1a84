package dev.reins.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The files of one server. All that it makes here is private to its user. */
public record DataDirectory(Path root) {
    private static final String CONFIG_FINGERPRINT = "config.sha256";

    public DataDirectory {
        root = root.toAbsolutePath().normalize();
    }

    public static DataDirectory byDefault(Map<String, String> environment) {
        Function<String, Optional<Path>> path = name -> Optional.ofNullable(environment.get(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
        return new DataDirectory(path.apply("REINS_DATA")
                .or(() -> path.apply("XDG_DATA_HOME").map(share -> share.resolve("reins")))
                .orElseGet(() -> path.apply("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/share/reins")));
    }

    public Path keyHolders() {
        return root.resolve("key-holders");
    }

    public Path config() {
        return root.resolve("config.yaml");
    }

    public Path log() {
        return root.resolve("server.log");
    }

    Path serverInfo() {
        return root.resolve("server.json");
    }

    /** The server that is ready here. A killed one leaves its file behind, but not its lock. */
    public Optional<ServerInfo> runningServer() throws IOException {
        try {
            ServerInfo info = Json.read(Files.readAllBytes(serverInfo()), ServerInfo.class);
            return isLocked() && ProcessHandle.of(info.pid()).isPresent() ? Optional.of(info) : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Whether a server is starting, running or stopping here. Not for that server's own process to ask. */
    public boolean isLocked() throws IOException {
        try (FileChannel file = FileChannel.open(root.resolve("lock"), StandardOpenOption.READ)) {
            return file.tryLock(1, 1, true) == null;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    void recordConfig(Config config) throws IOException {
        writePrivate(CONFIG_FINGERPRINT, fingerprint(config).getBytes(UTF_8));
    }

    /** Whether the server that started here last was given these same settings. */
    public boolean wasStartedWith(Config config) throws IOException {
        Path file = root.resolve(CONFIG_FINGERPRINT);
        return Files.exists(file) && Files.readString(file).equals(fingerprint(config));
    }

    private static String fingerprint(Config config) {
        return Sha256.hex(Json.bytes(config));
    }

    /** Held until the channel is closed or the process ends. */
    FileChannel lock() throws IOException {
        subdirectory("");
        FileChannel file = FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        // Byte 0 keeps other servers out. Clients look at byte 1, so that looking cannot make a start fail.
        if (file.tryLock(0, 1, false) == null) {
            file.close();
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "Another Reins is using %s. Stop it with `reins down`, or choose another directory with --data."
                            .formatted(root));
        }
        Files.deleteIfExists(serverInfo());
        file.lock(1, 1, false);
        return file;
    }

    Path subdirectory(String name) throws IOException {
        return Files.createDirectories(
                root.resolve(name), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** Whole or not at all, and readable by its owner alone. */
    Path writePrivate(String name, byte[] content) throws IOException {
        Path draft = Files.createTempFile(root, name, ".tmp");
        Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        return Files.move(draft, root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
