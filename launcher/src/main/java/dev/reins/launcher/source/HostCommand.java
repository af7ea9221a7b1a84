package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A program that ran to its end on the launcher's own machine. */
public record HostCommand(int status, byte[] stdout, String stderr) {
    private static final int MAX_STDOUT_BYTES = 512 << 20;
    private static final int MAX_STDERR_BYTES = 2000;
    private static final Duration KILL_WAIT = Duration.ofSeconds(5);

    /**
     * Runs the program. When time runs out or the thread is interrupted, it is killed with its descendants.
     *
     * @param ifMissing the remedy to give if it cannot be started
     */
    public static HostCommand run(ProcessBuilder program, byte[] stdin, TimeLimit limit, String ifMissing)
            throws IOException, InterruptedException {
        limit.check();
        Process process;
        try {
            process = program.start();
        } catch (IOException e) {
            throw new IOException(e.getMessage() + ". " + ifMissing, e);
        }
        try {
            Thread.startVirtualThread(() -> feed(process, stdin));
            FutureTask<byte[]> stdout = inBackground(() -> readOutput(process));
            FutureTask<String> stderr = inBackground(() -> readFirstErrors(process));
            byte[] output = stdout.get(limit.remaining().toMillis(), TimeUnit.MILLISECONDS);
            String errors = stderr.get(limit.remaining().toMillis(), TimeUnit.MILLISECONDS);
            if (!process.waitFor(limit.remaining())) {
                throw limit.exceeded();
            }
            return new HostCommand(process.exitValue(), output, errors);
        } catch (TimeoutException e) {
            throw limit.exceeded();
        } catch (ExecutionException e) {
            throw new IOException(
                    "Cannot read %s: %s".formatted(program.command().getFirst(), e.getCause()), e);
        } finally {
            kill(process);
        }
    }

    private static void feed(Process process, byte[] stdin) {
        try (OutputStream input = process.getOutputStream()) {
            input.write(stdin);
        } catch (IOException stoppedReading) {
            // Its exit status says why.
        }
    }

    private static byte[] readOutput(Process process) throws IOException {
        try (InputStream output = process.getInputStream()) {
            byte[] bytes = output.readNBytes(MAX_STDOUT_BYTES);
            if (bytes.length == MAX_STDOUT_BYTES) {
                throw new IOException("its output passed %d MiB".formatted(MAX_STDOUT_BYTES >> 20));
            }
            return bytes;
        }
    }

    private static String readFirstErrors(Process process) throws IOException {
        try (InputStream errors = process.getErrorStream()) {
            byte[] first = errors.readNBytes(MAX_STDERR_BYTES);
            errors.transferTo(OutputStream.nullOutputStream());
            return new String(first, UTF_8).strip();
        }
    }

    private static <T> FutureTask<T> inBackground(Callable<T> read) {
        var task = new FutureTask<>(read);
        // A read from a pipe would hold a virtual thread's carrier.
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private static void kill(Process process) throws InterruptedException {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            process.waitFor(KILL_WAIT);
        }
    }
}
