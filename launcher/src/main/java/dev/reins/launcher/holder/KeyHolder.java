package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.launcher.pins.DirectoryLock;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One key holder, as any launcher that sees its directory can use it. It is a process of its own, so that agents keep
 * their model when a launcher dies. Thread-safe.
 */
public record KeyHolder(Path directory) {
    /** Of the URL that an agent is given. */
    public static final String BASE_PATH = "/v1";

    /** Locked for as long as the process lives. */
    static final String ALIVE = "alive";

    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(5);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final List<String> SMALL_CLOSED_JVM = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            // Mostly untouched. With less, Java cannot load the objects of the server's cache, and does not start.
            "-Xms128m",
            "-Xmn16m",
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",
            "-XX:-CreateCoredumpOnCrash",
            // A crash report quotes memory.
            "-XX:+SuppressFatalErrorMessage",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr");

    public Pass pass(String id) {
        return new Pass(directory, id);
    }

    /** Synchronized, as Java refuses a second thread's try at a file's lock. */
    private static synchronized boolean isLocked(Path file) throws IOException {
        try (var channel = FileChannel.open(file)) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    boolean isAlive() throws IOException {
        return isLocked(directory.resolve(ALIVE));
    }

    public boolean hasDied() throws IOException {
        return !isAlive() && HolderRecord.exists(directory);
    }

    /** Starts it again on its port, if it has died. Its passes and meters are in its directory. */
    public void revive(String listenOn, Upstream upstream) throws IOException, InterruptedException {
        exclusively(requireNonNull(directory.getParent()), () -> {
            Optional<HolderRecord> dead = isAlive() ? Optional.empty() : HolderRecord.read(directory);
            if (dead.isPresent()) {
                if (!dead.get().endpoint().equals(upstream.endpointDigest())) {
                    throw new IOException("it served another baseUrl than this launcher's");
                }
                start(listenOn, dead.get().port(), upstream);
            }
            return dead;
        });
    }

    /** Holders are started, given passes and retired under one lock on the directory above them. */
    static <T> T exclusively(Path root, DirectoryLock.Work<T> work) throws IOException, InterruptedException {
        return DirectoryLock.holding(root, new TimeLimit("Waiting for another key holder to start", START_LIMIT), work);
    }

    /** @param port 0 for any */
    HolderRecord start(String listenOn, int port, Upstream upstream) throws IOException, InterruptedException {
        var limit = new TimeLimit("Starting the key holder", START_LIMIT);
        String instance = UUID.randomUUID().toString();
        Process process = program(instance, listenOn, port).start();
        try (OutputStream stdin = process.getOutputStream();
                BufferedReader stdout = process.inputReader(UTF_8)) {
            stdin.write((Json.text(upstream) + "\n").getBytes(UTF_8));
            stdin.flush();
            while (!stdout.ready()) {
                limit.check();
                if (process.waitFor(POLL_INTERVAL)) {
                    throw new IOException("The key holder exited with status %d as it started. See %s."
                            .formatted(process.exitValue(), log()));
                }
            }
            var started = new HolderRecord(
                    instance, process.pid(), Integer.parseInt(stdout.readLine()), upstream.endpointDigest());
            started.write(directory);
            return started;
        } catch (IOException | InterruptedException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Waits for the end of a process whose record has been deleted. */
    void awaitExit() throws IOException, InterruptedException {
        var limit = new TimeLimit("Stopping the key holder", STOP_LIMIT);
        while (isAlive()) {
            limit.check();
            Thread.sleep(POLL_INTERVAL);
        }
    }

    private ProcessBuilder program(String instance, String listenOn, int port) {
        var argv = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        argv.addAll(SMALL_CLOSED_JVM);
        // The server's cache of loaded classes has most of the holder's.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("-XX:(AOTCache=.*|\\+UnlockDiagnosticVMOptions|-AOTAdapterCaching)"))
                .forEach(argv::add);
        argv.addAll(List.of(HolderProcess.class.getName(), instance, listenOn, Integer.toString(port)));
        var program = new ProcessBuilder(argv)
                .directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(log().toFile()));
        program.environment().clear();
        program.environment().put("LC_ALL", "C.UTF-8");
        program.environment().put("CLASSPATH", absoluteClassPath());
        return program;
    }

    private Path log() {
        return directory.resolve("holder.log");
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
