package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Paces the attempts at one call, and gives up when they have failed for too long. */
final class Retries {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    /** A script that did not reach its end was killed, which passes, or could not start, which does not. */
    private static final int MAX_UNFINISHED = 5;

    private long giveUpAt;
    private long pauseMillis;
    private int unfinished;

    /** The box answered, but the script did not reach its end. */
    static final class Unfinished extends IOException {
        private static final long serialVersionUID = 1;

        Unfinished(String complaints) {
            super("a script in the sandbox did not reach its end. " + complaints);
        }
    }

    /** Returns when it is time for the next attempt, or throws the failure if there is to be none. */
    void pauseAfter(IOException failure) throws IOException {
        long now = System.nanoTime();
        if (pauseMillis == 0) {
            giveUpAt = now + PATIENCE.toNanos();
        }
        if (failure instanceof Box.Gone
                || failure instanceof SandboxRefusal
                || Thread.currentThread().isInterrupted()
                || now - giveUpAt >= 0
                || (failure instanceof Unfinished && ++unfinished > MAX_UNFINISHED)) {
            throw failure;
        }
        pauseMillis = Math.clamp(pauseMillis * 2, FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
        try {
            TimeUnit.MILLISECONDS.sleep(pauseMillis);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while calling the sandbox");
        }
    }

    void succeeded() {
        pauseMillis = 0;
        unfinished = 0;
    }
}
