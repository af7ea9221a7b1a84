package dev.reins.cli.commands;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What to do if Ctrl-C or SIGTERM ends the program before this is closed. */
public final class OnInterrupt implements AutoCloseable {
    private final Thread hook;

    /** @param limit how long the action may delay the exit; it may be stuck behind a full pipe */
    public OnInterrupt(Duration limit, Runnable action) {
        hook = new Thread(
                () -> CompletableFuture.runAsync(action)
                        .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                        .exceptionally(_ -> null)
                        .join(),
                "reins-interrupt");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException interrupted) {
            // The action is under way.
        }
    }
}
