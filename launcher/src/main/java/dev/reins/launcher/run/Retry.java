package dev.reins.launcher.run;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Does a chore again until it works, with pauses that double. */
record Retry(Duration firstPause, Duration longestPause) {
    /** Sits the pause out, or gives up by throwing. */
    @FunctionalInterface
    interface Interlude {
        void after(IOException failure, Duration failingFor, Duration pause) throws IOException, InterruptedException;
    }

    <T> T persist(Steps.Chore<T> chore, Interlude interlude) throws IOException, InterruptedException {
        Instant firstFailure = Instant.MAX;
        for (Duration pause = firstPause; ; pause = Collections.min(List.of(pause.multipliedBy(2), longestPause))) {
            try {
                return chore.run();
            } catch (IOException failure) {
                Instant now = Instant.now();
                firstFailure = Collections.min(List.of(firstFailure, now));
                interlude.after(failure, Duration.between(firstFailure, now), pause);
            }
        }
    }
}
