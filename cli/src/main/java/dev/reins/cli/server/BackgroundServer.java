package dev.reins.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Starts {@code reins up} as a process that outlives this one and its terminal. */
public final class BackgroundServer {
    /** The option by which the new process leaves the terminal. */
    public static final String OWN_SESSION = "--own-session";

    private static final Duration START_PATIENCE = Duration.ofMinutes(6);
    private static final Duration EXIT_CHECK = Duration.ofMillis(200);
    private static final int MAX_QUOTED_CHARS = 4000;

    private BackgroundServer() {}

    /** Returns once it is ready, or throws what it said as it failed. */
    public static ServerInfo start(ServerOptions options) throws IOException, InterruptedException {
        DataDirectory data = options.data();
        data.subdirectory("");
        // Never replaced, as a server that starts at the same moment may have it open.
        Files.newByteChannel(
                        data.log(),
                        Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
                .close();
        long logStart = Files.size(data.log());
        List<String> command = new ArrayList<>(
                List.of(requireNonNull(System.getProperty("reins.script"), "Start Reins with bin/reins")));
        command.addAll(options.toArguments());
        command.add(OWN_SESSION);
        try (WatchService changes = FileSystems.getDefault().newWatchService()) {
            data.root().register(changes, StandardWatchEventKinds.ENTRY_CREATE);
            Process server = new ProcessBuilder(command)
                    .directory(data.root().toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(data.log().toFile()))
                    .start();
            Instant deadline = Instant.now().plus(START_PATIENCE);
            while (server.isAlive() && Instant.now().isBefore(deadline)) {
                Optional<ServerInfo> ready = data.runningServer().filter(info -> info.pid() == server.pid());
                if (ready.isPresent()) {
                    return ready.get();
                }
                WatchKey changed = changes.poll(EXIT_CHECK.toMillis(), TimeUnit.MILLISECONDS);
                if (changed != null) {
                    changed.pollEvents();
                    changed.reset();
                }
            }
            boolean badUsage = !server.isAlive() && server.exitValue() == 2;
            server.destroy();
            throw new Refusal(
                    badUsage ? ErrorCode.INVALID_REQUEST : ErrorCode.UNAVAILABLE,
                    "The server did not start. " + logSince(data.log(), logStart));
        }
    }

    private static String logSince(Path log, long start) throws IOException {
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(Math.max(start, Files.size(log) - MAX_QUOTED_CHARS));
            return new String(in.readAllBytes(), UTF_8)
                    .replaceFirst("(?m)^reins: ", "")
                    .strip();
        }
    }
}
