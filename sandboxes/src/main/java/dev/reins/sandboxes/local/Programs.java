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
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/** Runs the host's programs, each within a deadline and with nothing of this process's environment but its PATH. */
final class Programs {
    static final String PATH = System.getenv().getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin");

    private static final Duration START_DEADLINE = Duration.ofSeconds(30);
    private static final Duration RUN_DEADLINE = Duration.ofMinutes(10);
    private static final int MAX_MESSAGE_BYTES = 2048;

    private Programs() {}

    /** Runs a program to its end, and throws if it fails. */
    static void run(String purpose, String... argv) throws IOException {
        Process process = spawn(List.of(argv));
        within(RUN_DEADLINE, purpose, process, () -> {
            String message = converse(process, new byte[0]);
            if (process.waitFor() != 0) {
                throw new IOException(message);
            }
            return message;
        });
    }

    /** Starts a program and returns what it said before closing its output. The program may carry on. */
    static String start(String purpose, List<String> argv, byte[] input) throws IOException {
        Process process = spawn(argv);
        return within(START_DEADLINE, purpose, process, () -> converse(process, input));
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

    private static String within(Duration deadline, String purpose, Process process, Callable<String> work)
            throws IOException {
        var task = new FutureTask<>(work);
        // A read from a pipe would hold a virtual thread's carrier, and a few slow programs would then stall all runs.
        Thread.ofPlatform().daemon().start(task);
        try {
            return task.get(deadline.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException("Cannot %s: %s".formatted(purpose, cause.getMessage()), cause);
        } catch (TimeoutException e) {
            process.toHandle().destroyForcibly();
            throw new IOException(
                    "Cannot %s within %d s. Check the host's load and disks.".formatted(purpose, deadline.toSeconds()),
                    e);
        } catch (InterruptedException _) {
            // The program is left alone: it may be a supervisor whose job has started.
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting to " + purpose);
        }
    }
}
