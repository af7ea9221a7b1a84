package dev.reins.launcher.source;

import java.io.IOException;
import java.time.Duration;

/** One allowance of time that the steps of a task share. */
public final class TimeLimit {
    private final String task;
    private final Duration limit;
    private final long startNanos = System.nanoTime();

    /** Starts the clock. The task reads as a sentence's subject, such as "Installing codex". */
    public TimeLimit(String task, Duration limit) {
        this.task = task;
        this.limit = limit;
    }

    public Duration remaining() {
        return limit.minusNanos(System.nanoTime() - startNanos);
    }

    /** Throws if the task should stop now. */
    public void check() throws IOException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException(task + " was interrupted");
        }
        if (!remaining().isPositive()) {
            throw exceeded();
        }
    }

    public IOException exceeded() {
        return new IOException(
                "%s did not finish within %d s. Try again, or allow it more time.".formatted(task, limit.toSeconds()));
    }
}
