package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Paces the attempts at one call, and gives up when they have failed for too long. */
final class Retries {
    /** A job works on through an outage of its provider, so it is worth sitting one out. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    private long giveUpAt;
    private long pauseMillis;

    /** True when it is time for the next attempt, and false if patience has run out. Throws a failure that is final. */
    boolean pauseAfter(IOException failure) throws IOException {
        long now = System.nanoTime();
        if (pauseMillis == 0) {
            giveUpAt = now + PATIENCE.toNanos();
        }
        if (failure instanceof Box.Gone
                || failure instanceof SandboxRefusal
                || Thread.currentThread().isInterrupted()) {
            throw failure;
        } else if (now - giveUpAt >= 0) {
            return false;
        }
        pauseMillis = Math.clamp(pauseMillis * 2, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
        try {
            TimeUnit.MILLISECONDS.sleep(pauseMillis);
            return true;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while calling the sandbox");
        }
    }

    void succeeded() {
        pauseMillis = 0;
    }
}
