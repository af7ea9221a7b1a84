package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** Runs the host's programs, each within a deadline and with nothing of this process's environment but its PATH. */
final class Programs {
    static final String PATH = System.getenv().getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin");

    private static final Duration START_DEADLINE = Duration.ofSeconds(30);
    private static final Duration RUN_DEADLINE = Duration.ofMinutes(10);
    private static final int MAX_MESSAGE_BYTES = 2048;

    /** Starts take turns, so that in a burst the first are soon under way, and running jobs keep their share. */
    private static final Semaphore STARTING =
            new Semaphore(2 * Runtime.getRuntime().availableProcessors(), true);

    private interface Work {
        String with(Process process) throws IOException, InterruptedException;
    }

    private Programs() {}

    /** Runs a program to its end, and throws if it fails. */
    static void run(String purpose, String... argv) throws IOException {
        within(RUN_DEADLINE, purpose, List.of(argv), process -> {
            String message = converse(process, new byte[0]);
            if (process.waitFor() != 0) {
                throw new IOException(message);
            }
            return message;
        });
    }

    /** Starts a program and returns what it said before closing its output. The program may carry on. */
    static String start(String purpose, List<String> argv, byte[] input) throws IOException {
        try {
            if (!STARTING.tryAcquire(RUN_DEADLINE.toSeconds(), TimeUnit.SECONDS)) {
                throw late(purpose, RUN_DEADLINE);
            }
        } catch (InterruptedException _) {
            throw interrupted(purpose);
        }
        try {
            return within(START_DEADLINE, purpose, argv, process -> converse(process, input));
        } finally {
            STARTING.release();
        }
    }

    /** Starts a program, and gives its stdout. It is killed at the deadline, or when that is closed. */
    static InputStream open(List<String> argv, Duration deadline) throws IOException {
        // On stdin, the words are safe from the locale of this process.
        String script = "exec timeout -s KILL %d %s </dev/null 2>/dev/null\n"
                .formatted(
                        Math.max(1, deadline.toSeconds()),
                        argv.stream()
                                .map(word -> Supervisor.quote(word, "A path"))
                                .collect(Collectors.joining(" ")));
        Process process = spawn(List.of("/bin/sh"));
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(script.getBytes(UTF_8));
        }
        return new FilterInputStream(process.getInputStream()) {
            @Override
            public void close() {
                process.destroy();
            }
        };
    }

    private static Process spawn(List<String> argv) throws IOException {
        var builder = new ProcessBuilder(argv).directory(Path.of("/").toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("PATH", PATH);
        return builder.start();
    }

    private static String converse(Process process, byte[] input) throws IOException {
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input);
        } catch (IOException _) {
            // It left without reading, and its output says why.
        }
        try (InputStream output = process.getInputStream()) {
            byte[] message = output.readNBytes(MAX_MESSAGE_BYTES);
            output.transferTo(OutputStream.nullOutputStream());
            return new String(message, UTF_8).strip();
        }
    }

    private static String within(Duration deadline, String purpose, List<String> argv, Work work) throws IOException {
        var spawned = new CompletableFuture<Process>();
        var task = new FutureTask<>(() -> {
            Process process = spawn(argv);
            spawned.complete(process);
            return work.with(process);
        });
        // A spawn or a read from a pipe would hold a virtual thread's carrier, and a few slow ones would stall all
        // runs.
        Thread.ofPlatform().daemon().start(task);
        try {
            return task.get(deadline.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException("Cannot %s: %s".formatted(purpose, cause.getMessage()), cause);
        } catch (TimeoutException _) {
            var _ = spawned.thenAccept(process -> process.toHandle().destroyForcibly());
            throw late(purpose, deadline);
        } catch (InterruptedException _) {
            // The program is left alone: it may be a supervisor whose job has started.
            throw interrupted(purpose);
        }
    }

    private static IOException late(String purpose, Duration deadline) {
        return new IOException(
                "Cannot %s within %d s. Check the host's load and disks.".formatted(purpose, deadline.toSeconds()));
    }

    private static InterruptedIOException interrupted(String purpose) {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("Interrupted while waiting to " + purpose);
    }
}
