package dev.reins.launcher.pins;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Pin;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.brotli.dec.BrotliInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pinned harnesses that this machine has installed. Threads and processes may share one directory. */
public final class PinCache {
    private static final Logger LOG = LoggerFactory.getLogger(PinCache.class);
    private static final String LOCK_FILE = "package-lock.json";
    private static final String STAGING_PREFIX = ".installing-";
    private static final int HASH_CHARS = 12;

    private final Path directory;
    private final String npm;
    private final Map<String, Path> homes = new ConcurrentHashMap<>();

    public PinCache(Path cacheDirectory) {
        this(cacheDirectory, "npm");
    }

    PinCache(Path cacheDirectory, String npm) {
        this.directory = cacheDirectory.toAbsolutePath();
        this.npm = npm;
    }

    public static Path defaultDirectory(Map<String, String> env) {
        Function<String, Optional<Path>> variable = name -> Optional.ofNullable(env.get(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
        return variable.apply("REINS_CACHE")
                .or(() -> variable.apply("XDG_CACHE_HOME").map(cache -> cache.resolve("reins")))
                .orElseGet(() -> variable.apply("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".cache/reins"));
    }

    /** The directory that holds {@link Pin#executable}, if it is installed. Costs one system call. */
    public Optional<Path> installed(Pin pin) {
        return Optional.of(homeOf(pin)).filter(home -> Files.isExecutable(home.resolve(pin.executable())));
    }

    /** The directory that holds {@link Pin#executable}, after installing it if nobody has. */
    public Path install(Pin pin, Duration limit) throws IOException, InterruptedException {
        if (installed(pin).isPresent()) {
            return homeOf(pin);
        }
        if (!Files.isDirectory(directory)) {
            createDirectory();
        }
        var time = new TimeLimit("Installing " + pin.name() + " with npm", limit);
        return DirectoryLock.holding(
                directory, time, () -> installed(pin).isPresent() ? homeOf(pin) : fetch(pin, time));
    }

    private void createDirectory() throws IOException {
        try {
            share(Files.createDirectories(directory));
        } catch (IOException e) {
            throw new IOException(
                    "Cannot create the cache (%s). Set REINS_CACHE to a writable directory.".formatted(e), e);
        }
    }

    private Path fetch(Pin pin, TimeLimit time) throws IOException, InterruptedException {
        try {
            Path staging = Files.createTempDirectory(directory, STAGING_PREFIX);
            for (String file : List.of("package.json", LOCK_FILE)) {
                Files.write(staging.resolve(file), resource(pin.name(), file));
            }
            runNpm(pin, staging, time);
            if (pin.form() == Pin.Form.BROTLI) {
                unpack(pin, staging);
            }
            for (Path path : tree(staging)) {
                share(path);
                flush(path);
            }
            // Whatever is there has lost its executable.
            delete(homeOf(pin));
            return Files.move(staging, homeOf(pin), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            deleteStaging();
        }
    }

    private void runNpm(Pin pin, Path staging, TimeLimit time) throws IOException, InterruptedException {
        var program = new ProcessBuilder(
                        npm,
                        "ci",
                        "--ignore-scripts",
                        "--include=optional",
                        "--no-audit",
                        "--no-fund",
                        "--no-update-notifier")
                .directory(staging.toFile());
        HostCommand result = HostCommand.run(
                program,
                new byte[0],
                time,
                "Reins fetches %s with npm: install Node.js and npm.".formatted(pin.name()));
        String remedy = "Check that npm can reach its registry, then run `reins install %s`.".formatted(pin.name());
        if (result.status() != 0) {
            throw new IOException("npm could not install %s (status %d). %s\n%s"
                    .formatted(pin.name(), result.status(), remedy, result.stderr()));
        }
        // The native binary is an optional dependency, and npm exits 0 without one that it could not download.
        if (!Files.exists(staging.resolve(pin.shipped()))) {
            throw new IOException(
                    "npm left no executable %s: its download failed, or this is not Linux on x64 or arm64. %s"
                            .formatted(pin.shipped(), remedy));
        }
    }

    /** Also clears what a killed installation left. */
    private void deleteStaging() {
        try (var abandoned = Files.newDirectoryStream(directory, STAGING_PREFIX + "*")) {
            for (Path staging : abandoned) {
                delete(staging);
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("An unfinished installation stays in {} until the next one: {}", directory, e.toString());
        }
    }

    private Path homeOf(Pin pin) {
        return homes.computeIfAbsent(
                pin.name(),
                name -> directory.resolve(
                        name + "-" + Sha256.hex(resource(name, LOCK_FILE)).substring(0, HASH_CHARS)));
    }

    private static byte[] resource(String pin, String file) {
        String name = "/pins/" + pin + "/" + file;
        try (InputStream stream = Pin.class.getResourceAsStream(name)) {
            return requireNonNull(stream, name + " is not on the class path").readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sandboxes run under other uids than ours. */
    private static void share(Path path) throws IOException {
        if (!Files.isSymbolicLink(path)) {
            boolean enterable = Files.isDirectory(path) || Files.isExecutable(path);
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(enterable ? "rwxr-xr-x" : "rw-r--r--"));
        }
    }

    /** So that a power cut cannot leave a truncated program that counts as installed. */
    private static void flush(Path path) throws IOException {
        if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)) {
            try (var file = new RandomAccessFile(path.toFile(), "r")) {
                file.getFD().sync();
            }
        }
    }

    private static void delete(Path root) throws IOException {
        if (Files.exists(root)) {
            for (Path path : tree(root).reversed()) {
                Files.delete(path);
            }
        }
    }

    private static List<Path> tree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.toList();
        }
    }

    private static void unpack(Pin pin, Path staging) throws IOException {
        Path packed = staging.resolve(pin.shipped());
        Path program = staging.resolve(pin.executable());
        Files.createDirectories(program.getParent());
        try (var bytes = new BrotliInputStream(Files.newInputStream(packed))) {
            Files.copy(bytes, program);
        }
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.delete(packed);
    }
}
