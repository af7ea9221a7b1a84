package dev.reins.cli.client;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The deadline of a wait for something that sends no word when it is ready. */
public final class Patience {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(20);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

    private final long deadlineNanos;
    private Duration pause = FIRST_PAUSE;

    public Patience(Duration limit) {
        deadlineNanos = System.nanoTime() + limit.toNanos();
    }

    /** Pauses before another try, or returns false if the time is up. */
    public boolean pause() throws InterruptedException {
        if (System.nanoTime() - deadlineNanos >= 0) {
            return false;
        }
        Thread.sleep(pause);
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        return true;
    }
}
