package dev.reins.cli.snapshot;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A number of looks, with a pause between each and the next. */
record Polling(int looks, double pauseSeconds) {
    @FunctionalInterface
    interface Look<T> {
        T take() throws IOException;
    }

    /** What the last look saw, which is not settled if the looks ran out. */
    <T> T until(Look<T> look, Predicate<T> settled) throws IOException, InterruptedException {
        T seen = look.take();
        for (int taken = 1; taken < looks && !settled.test(seen); taken++) {
            TimeUnit.MILLISECONDS.sleep(Math.round(pauseSeconds * 1000));
            seen = look.take();
        }
        return seen;
    }
}
