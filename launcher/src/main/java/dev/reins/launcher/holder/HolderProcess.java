package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Json;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The program that {@link KeyHolder} starts. It serves while its directory has a record, until no run needs it. */
final class HolderProcess {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);
    /** While its starter lives, and may bring more runs. */
    private static final Duration IDLE_LIMIT = Duration.ofMinutes(10);

    private HolderProcess() {}

    static void main(String[] arguments) {
        try {
            serve(arguments[0], arguments[1], Integer.parseInt(arguments[2]));
            System.exit(0);
        } catch (Exception e) {
            // The event loop's thread would keep the process alive.
            System.err.println("The key holder cannot go on: " + e);
            System.exit(1);
        }
    }

    private static void serve(String instance, String listenOn, int port)
            throws IOException, GeneralSecurityException, InterruptedException {
        Seclusion.begin();
        PrintStream toStarter = System.out;
        System.setOut(System.err);
        Path directory = Path.of("").toAbsolutePath();
        Optional<ProcessHandle> starter = ProcessHandle.current().parent();
        var stdin = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Upstream upstream = Json.MAPPER.readValue(stdin.readLine(), Upstream.class);
        try (var alive = FileChannel.open(
                directory.resolve(KeyHolder.ALIVE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            alive.lock();
            var relay = new Relay(directory, listenOn, port, upstream);
            vertx().deployVerticle(relay).await();
            toStarter.println(relay.port());
            // Our starter closes stdin once it has written the record, or by dying before it could.
            stdin.readLine();
            if (HolderRecord.read(directory)
                    .filter(it -> it.instance().equals(instance))
                    .isPresent()) {
                awaitRetirement(directory, starter);
            }
            // With the lock, so that whoever sees that free finds the port free too.
            Runtime.getRuntime().halt(0);
        }
    }

    private static Vertx vertx() {
        // Names are to mean what they do to the host's other programs.
        System.setProperty("vertx.disableDnsResolver", "true");
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(1)
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    }

    private static void awaitRetirement(Path directory, Optional<ProcessHandle> starter)
            throws IOException, InterruptedException {
        Instant neededAt = Instant.now();
        while (HolderRecord.exists(directory)) {
            Thread.sleep(CHECK_INTERVAL);
            Instant now = Instant.now();
            if (Pass.anyValidAt(now, directory)) {
                neededAt = now;
            } else if (!ProcessHandle.current().parent().equals(starter) || now.isAfter(neededAt.plus(IDLE_LIMIT))) {
                KeyHolder.exclusively(requireNonNull(directory.getParent()), () -> {
                    if (!Pass.anyValidAt(Instant.now(), directory)) {
                        HolderRecord.delete(directory);
                    }
                    return directory;
                });
            }
        }
    }
}
