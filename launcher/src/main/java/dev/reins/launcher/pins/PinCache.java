package dev.reins.launcher.pins;

import dev.reins.harnesses.Architecture;
import dev.reins.harnesses.Pin;
import dev.reins.launcher.source.TimeLimit;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pinned harnesses that this machine has installed. Threads and processes may share one directory. */
public final class PinCache {
    private static final Logger LOG = LoggerFactory.getLogger(PinCache.class);
    private static final String WORK = ".work";

    private final Path directory;
    private final SearchPath programs;
    private final Map<Pin, Path> homes = new ConcurrentHashMap<>();

    public PinCache(Path cacheDirectory) {
        this(cacheDirectory, SearchPath.ofThisProcess());
    }

    PinCache(Path cacheDirectory, SearchPath programs) {
        this.directory = cacheDirectory.toAbsolutePath();
        this.programs = programs;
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
        Optional<String> obstacle = obstacle(pin);
        if (obstacle.isPresent()) {
            throw new IOException(obstacle.get());
        }
        // Each pin has a lock of its own, so that none waits for another's download.
        Path work = createWorkDirectory(pin);
        var time = new TimeLimit("Installing " + pin.name(), limit);
        return DirectoryLock.holding(
                work, time, () -> installed(pin).isPresent() ? homeOf(pin) : fetch(pin, work.resolve("staging"), time));
    }

    /** Why the pin is missing and cannot be installed, with the remedy, as far as that shows with no network. */
    public Optional<String> obstacle(Pin pin) {
        if (installed(pin).isPresent()) {
            return Optional.empty();
        } else if (!new Locks(pin).coverItsArchitecture()) {
            return Optional.of(pin.unpinned(pin.architecture().machine()));
        }
        return Installer.neededBy(pin).stream()
                .filter(installer -> programs.find(installer.program()).isEmpty())
                .findFirst()
                .map(missing -> "Installing %s takes %s, which is not on the PATH. %s Then run `%s`."
                        .formatted(pin.name(), missing.program(), missing.remedy(), command(pin)));
    }

    private Path createWorkDirectory(Pin pin) throws IOException {
        try {
            if (!Files.isDirectory(directory)) {
                share(Files.createDirectories(directory));
            }
            return Files.createDirectories(directory.resolve(WORK).resolve(nameOf(pin)));
        } catch (IOException e) {
            throw new IOException(
                    "Cannot write to the cache (%s). Set REINS_CACHE to a writable directory.".formatted(e), e);
        }
    }

    private Path fetch(Pin pin, Path staging, TimeLimit time) throws IOException, InterruptedException {
        try {
            // A name of its own, since the npm of a killed installation may still be writing.
            Path attempt = Files.createTempDirectory(Files.createDirectories(staging), "");
            Path home = attempt.resolve("home");
            new Fetch(pin, home, attempt.resolve("downloads"), programs, time).perform();
            for (Path path : FileTree.list(home)) {
                share(path);
                flush(path);
            }
            // Whatever is there has lost its executable.
            FileTree.delete(homeOf(pin));
            return Files.move(home, homeOf(pin), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            discard(staging);
        }
    }

    /** Also clears what a killed installation left. */
    private static void discard(Path staging) {
        try {
            FileTree.delete(staging);
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("An unfinished installation stays in {} until the next one: {}", staging, e.toString());
        }
    }

    private Path homeOf(Pin pin) {
        return homes.computeIfAbsent(pin, _ -> directory.resolve(nameOf(pin) + "-" + new Locks(pin).fingerprint()));
    }

    /** The name of the pin's directory, which changes whenever its locks do. */
    public String directoryName(Pin pin) {
        return String.valueOf(homeOf(pin).getFileName());
    }

    private static String nameOf(Pin pin) {
        return pin.architecture() == Architecture.X64
                ? pin.name()
                : pin.name() + "-" + pin.architecture().npmName();
    }

    /** What a user types to install it. */
    public static String command(Pin pin) {
        String option = pin.architecture() == Architecture.ofThisMachine()
                ? ""
                : "--arch %s ".formatted(pin.architecture().npmName());
        return "reins install " + option + pin.name();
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
}
