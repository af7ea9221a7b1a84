package dev.reins.launcher.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.pins.DirectoryLock;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.sandboxes.HostRoute;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The scripted model in a process of its own, so that agents keep their model when the launcher dies. The process is
 * found again through its directory. It exits when that is deleted, or when its starter has gone and no run has a lease
 * on it. Thread-safe.
 */
public final class DetachedModel {
    private static final Logger LOG = LoggerFactory.getLogger(DetachedModel.class);
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(5);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
    private static final List<String> SMALL_QUIET_JVM = List.of(
            "-Xms8m",
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr");

    private static final String BY_ADDRESS = "on-";

    private final Path directory;

    public DetachedModel(Path directory) {
        this.directory = directory.toAbsolutePath();
    }

    public Path directory() {
        return directory;
    }

    /** The model that serves this route. Each address has a process of its own, so that none listens on more than it must. */
    public DetachedModel along(HostRoute route) {
        return route.listenOn().equals(HostRoute.LOOPBACK.listenOn())
                ? this
                : new DetachedModel(directory.resolve(BY_ADDRESS + route.listenOn()));
    }

    /** As {@link #baseUrl}, and keeps it serving until the holder {@linkplain #release releases} it or the time has come. */
    public String lease(String holder, Instant until, HostRoute route) throws IOException, InterruptedException {
        new Leases(directory).grant(holder, until);
        return baseUrl(route);
    }

    /** From any process. */
    public void release(String holder) {
        try {
            new Leases(directory).end(holder);
        } catch (IOException e) {
            LOG.warn(
                    "The scripted model in {} may serve on until a finished run's timeout: {}",
                    directory,
                    e.toString());
        }
    }

    /** Ends the process unless a run, which another launcher may have taken over, still needs it. */
    public void stopUnlessLeased() throws IOException {
        if (!new Leases(directory).anyHolds()) {
            stop();
        }
    }

    /** The model's address, ending in {@code /v1}. Starts it unless it is running. */
    String baseUrl(HostRoute route) throws IOException, InterruptedException {
        ModelRecord model = running().orElse(null);
        if (model == null) {
            var limit = new TimeLimit("Starting the scripted model", START_LIMIT);
            model = DirectoryLock.holding(Files.createDirectories(directory), limit, () -> {
                Optional<ModelRecord> startedMeanwhile = running();
                return startedMeanwhile.isPresent() ? startedMeanwhile.get() : start(privateAddress(route), limit);
            });
        }
        return ScriptedModelServer.baseUrl(route.reachedAs(), model.port());
    }

    /** The model takes no key. */
    private static InetAddress privateAddress(HostRoute route) {
        InetAddress address = InetAddress.ofLiteral(route.listenOn());
        if (!address.isLoopbackAddress() && !address.isSiteLocalAddress()) {
            throw new Refusal(
                    ErrorCode.UNSUPPORTED,
                    "The sandbox reaches this host only at %s, and the scripted model listens on no public address. Use a real model, or give the sandboxes a private network."
                            .formatted(route.listenOn()));
        }
        return address;
    }

    /** Ends the process, whoever started it, and waits until it has gone. */
    public void stop() {
        if (!Files.isDirectory(directory)) {
            return;
        }
        var limit = new TimeLimit("Stopping the scripted model", STOP_LIMIT);
        try {
            DirectoryLock.holding(directory, limit, () -> end(limit));
        } catch (IOException e) {
            LOG.warn("The scripted model may still be running; delete {} to end it: {}", directory, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean end(TimeLimit limit) throws IOException, InterruptedException {
        Optional<ModelRecord> model = ModelRecord.read(directory);
        Optional<ProcessHandle> process = model.flatMap(ModelRecord::process);
        process.ifPresent(ProcessHandle::destroyForcibly);
        ModelRecord.delete(directory);
        // Not onExit(), which waits for ever if the process is an orphan that nobody reaps.
        while (model.flatMap(ModelRecord::process).isPresent()) {
            limit.check();
            Thread.sleep(POLL_INTERVAL);
        }
        return process.isPresent();
    }

    private Optional<ModelRecord> running() {
        return ModelRecord.read(directory).filter(model -> model.process().isPresent());
    }

    private ModelRecord start(InetAddress address, TimeLimit limit) throws IOException, InterruptedException {
        String instance = UUID.randomUUID().toString();
        Process process = program(instance, address).start();
        try (var _ = process.getOutputStream();
                BufferedReader stdout = process.inputReader(UTF_8)) {
            while (!stdout.ready()) {
                limit.check();
                if (process.waitFor(POLL_INTERVAL)) {
                    throw new IOException("The scripted model exited with status %d as it started. See %s."
                            .formatted(process.exitValue(), log()));
                }
            }
            var model = new ModelRecord(instance, process.pid(), Integer.parseInt(stdout.readLine()));
            model.write(directory);
            return model;
        } catch (IOException | InterruptedException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    private ProcessBuilder program(String instance, InetAddress address) {
        var argv = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED"));
        argv.addAll(SMALL_QUIET_JVM);
        argv.addAll(List.of(ModelProcess.class.getName(), instance, address.getHostAddress()));
        var program = new ProcessBuilder(argv).directory(directory.toFile()).redirectError(log().toFile());
        program.environment().clear();
        program.environment().put("LC_ALL", "C.UTF-8");
        // Not an argument: the JDK shows only the first page of a command line, and the instance must be in it.
        program.environment().put("CLASSPATH", absoluteClassPath());
        return program;
    }

    private Path log() {
        return directory.resolve("model.log");
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
