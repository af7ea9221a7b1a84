package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.FencingToken;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Holds auto-stop off from the sandboxes that this process is using. Daytona counts no work inside a sandbox as
 * activity, and a run whose journal is slow makes no calls.
 */
final class KeepAlive implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final DaytonaClient client;
    private final Map<String, Hold> holds = new ConcurrentHashMap<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofVirtual().name("reins-daytona-keep-alive").factory());

    private record Hold(String id, FencingToken token) {}

    KeepAlive(DaytonaClient client, Duration interval) {
        this.client = client.withPatience(PATIENCE);
        var _ = timer.scheduleWithFixedDelay(
                () -> holds.forEach((place, hold) -> Thread.startVirtualThread(() -> touch(place, hold))),
                interval.toMillis(),
                interval.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    void hold(String place, String id, FencingToken token) {
        holds.merge(place, new Hold(id, token), (old, fresh) -> old.token().compareTo(token) > 0 ? old : fresh);
    }

    /** A later owner's hold stands. */
    void release(String place, FencingToken token) {
        holds.computeIfPresent(place, (_, hold) -> hold.token().compareTo(token) > 0 ? hold : null);
    }

    void forget(String place) {
        holds.remove(place);
    }

    private void touch(String place, Hold hold) {
        try {
            if (!client.touch(hold.id())) {
                holds.remove(place, hold);
            }
        } catch (IOException _) {
            // The next round comes long before auto-stop, and the run's own calls report an outage.
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
