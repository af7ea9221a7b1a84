package dev.reins.sandboxes.daytona;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** One wait: a deadline, and pauses that grow until then. */
final class Wait {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(3);

    private final Duration patience;
    private final long end;
    private Duration pause = FIRST_PAUSE;

    @FunctionalInterface
    interface Attempt<T> {
        T make() throws IOException;
    }

    Wait(Duration patience) {
        this.patience = patience;
        this.end = System.nanoTime() + patience.toNanos();
    }

    /** Repeats a call for as long as its failure may pass, and no sooner than Daytona asks. */
    static <T> T retrying(Duration patience, Attempt<T> attempt) throws IOException {
        var wait = new Wait(patience);
        while (true) {
            try {
                return attempt.make();
            } catch (DaytonaException e) {
                if (!e.isPassing() || !wait.pause(e.retryAfter())) {
                    throw e;
                }
            }
        }
    }

    /** @param what completes "Daytona did not" */
    static <T> T until(Duration patience, String what, Attempt<Optional<T>> look) throws IOException {
        var wait = new Wait(patience);
        while (true) {
            Optional<T> seen = look.make();
            if (seen.isPresent()) {
                return seen.get();
            }
            wait.pauseOrGiveUp(what);
        }
    }

    void pauseOrGiveUp(String what) throws IOException {
        if (!pause(Duration.ZERO)) {
            throw new Overdue("Daytona did not %s within %d s".formatted(what, patience.toSeconds()));
        }
    }

    Duration left() {
        return Duration.ofNanos(end - System.nanoTime());
    }

    boolean pause(Duration atLeast) throws InterruptedIOException {
        if (left().compareTo(atLeast) <= 0) {
            return false;
        }
        // With jitter, so that the runs which one rate limit stopped do not all come back together.
        long nanos = atLeast.toNanos() + ThreadLocalRandom.current().nextLong(pause.toNanos() / 2, pause.toNanos());
        pause = Collections.min(List.of(pause.multipliedBy(3).dividedBy(2), LONGEST_PAUSE));
        try {
            TimeUnit.NANOSECONDS.sleep(Math.min(nanos, left().toNanos()));
            return true;
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("Interrupted while waiting for Daytona");
    }

    static final class Overdue extends IOException {
        private static final long serialVersionUID = 1;

        Overdue(String message) {
            super(message);
        }
    }
}
