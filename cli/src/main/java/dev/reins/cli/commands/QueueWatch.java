package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tells why a run is queued, each time that changes. A queued run has no journal to say so. */
final class QueueWatch implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(2);

    private final Api api;
    private final Consumer<String> reasons;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
    private @Nullable String told;

    QueueWatch(Api api, Run run, Consumer<String> reasons) {
        this.api = api;
        this.reasons = reasons;
        if (tell(run)) {
            var _ = timer.scheduleWithFixedDelay(
                    () -> look(run.runId()), INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void look(String runId) {
        try {
            if (!tell(Api.typed(api.find(runId)))) {
                close();
            }
        } catch (Refusal | InterruptedException _) {
            // The follower of the journal reports an outage, and only closing interrupts.
        }
    }

    /** Returns whether the run is still queued. */
    private boolean tell(Run run) {
        boolean queued = run.status() == RunStatus.QUEUED;
        String reason = run.detail();
        if (queued && reason != null && !reason.equals(told)) {
            told = reason;
            reasons.accept(reason);
        }
        return queued;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
