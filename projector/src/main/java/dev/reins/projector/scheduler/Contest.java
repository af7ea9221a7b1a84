package dev.reins.projector.scheduler;

import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The runs that wait only for their concurrency key, their tenant's limits or a slot. Each key puts forward only its
 * first run of each lane, and each limited tenant has a line of its own, so no operation walks past runs that cannot
 * start.
 */
final class Contest {
    static final Comparator<Ticket.Queued> TURN = Comparator.<Ticket.Queued>comparingLong(
                    run -> -(long) run.request().priority())
            .thenComparingLong(Ticket.Queued::order);

    /** The line of all the tenants that have no limit. */
    private static final String UNLIMITED = "";

    private final Map<String, Integer> maxRunning;
    private final DailyBudgets budgets;
    private final Map<String, Integer> running = new HashMap<>();
    private final Set<String> heldKeys = new HashSet<>();
    private final Map<String, Lines<Lane>> byKey = new HashMap<>();
    private final Map<Lane, Lines<String>> contenders = new HashMap<>();

    Contest(Map<String, Integer> maxRunning, DailyBudgets budgets) {
        this.budgets = budgets;
        this.maxRunning = maxRunning;
    }

    void add(Ticket.Queued run, Lane lane) {
        String key = keyOf(run.run(), run.request());
        if (key == null) {
            putForward(lane, run);
        } else {
            changing(key, () -> byKey.computeIfAbsent(key, _ -> new Lines<>()).add(lane, run));
        }
    }

    void remove(Ticket.Queued run, Lane lane) {
        String key = keyOf(run.run(), run.request());
        if (key == null) {
            withdraw(lane, run);
        } else {
            changing(key, () -> byKey.computeIfPresent(key, (_, lines) -> lines.without(lane, run)));
        }
    }

    void started(RunKey run, RunRequest request) {
        running.merge(run.tenant(), 1, Integer::sum);
        String key = keyOf(run, request);
        if (key != null) {
            changing(key, () -> heldKeys.add(key));
        }
    }

    void finished(RunKey run, RunRequest request) {
        running.computeIfPresent(run.tenant(), (_, count) -> count == 1 ? null : count - 1);
        String key = keyOf(run, request);
        if (key != null) {
            changing(key, () -> heldKeys.remove(key));
        }
    }

    /** The first in turn of the runs in these lanes that may start. */
    Optional<Ticket.Queued> first(List<Lane> lanes) {
        return lanes.stream()
                .map(contenders::get)
                .filter(Objects::nonNull)
                .flatMap(lines -> lines.heads().values().stream())
                .filter(run -> !isFull(run.run().tenant())
                        && !budgets.isUsedUp(run.run().tenant()))
                .min(TURN);
    }

    /** Empty if it lacks only a slot. */
    Optional<String> whyNot(Ticket.Queued run) {
        String tenant = run.run().tenant();
        if (heldKeys.contains(keyOf(run.run(), run.request()))) {
            return Optional.of("Waiting for the run that holds the concurrencyKey %s"
                    .formatted(run.request().concurrencyKey()));
        }
        return isFull(tenant)
                ? Optional.of("Waiting because tenant %s is at its maxRunning of %d"
                        .formatted(tenant, maxRunning.get(tenant)))
                : budgets.whyHeld(tenant);
    }

    private boolean isFull(String tenant) {
        return running.getOrDefault(tenant, 0) >= maxRunning.getOrDefault(tenant, Integer.MAX_VALUE);
    }

    private void changing(String key, Runnable change) {
        putForwardBy(key).forEach(this::withdraw);
        change.run();
        putForwardBy(key).forEach(this::putForward);
    }

    private Map<Lane, Ticket.Queued> putForwardBy(String key) {
        Lines<Lane> waiting = byKey.get(key);
        return waiting == null || heldKeys.contains(key) ? Map.of() : waiting.heads();
    }

    private void putForward(Lane lane, Ticket.Queued run) {
        contenders.computeIfAbsent(lane, _ -> new Lines<>()).add(lineOf(run), run);
    }

    private void withdraw(Lane lane, Ticket.Queued run) {
        contenders.computeIfPresent(lane, (_, lines) -> lines.without(lineOf(run), run));
    }

    private String lineOf(Ticket.Queued run) {
        String tenant = run.run().tenant();
        return maxRunning.containsKey(tenant) || budgets.limits(tenant) ? tenant : UNLIMITED;
    }

    private static @Nullable String keyOf(RunKey run, RunRequest request) {
        return request.concurrencyKey() == null ? null : run.tenant() + "/" + request.concurrencyKey();
    }

    /** Named lines of runs, each in turn and none empty. */
    private static final class Lines<N> {
        private final Map<N, NavigableSet<Ticket.Queued>> lines = new HashMap<>();

        void add(N name, Ticket.Queued run) {
            lines.computeIfAbsent(name, _ -> new TreeSet<>(TURN)).add(run);
        }

        /** Null once no run is left. */
        @Nullable
        Lines<N> without(N name, Ticket.Queued run) {
            lines.computeIfPresent(name, (_, line) -> line.remove(run) && line.isEmpty() ? null : line);
            return lines.isEmpty() ? null : this;
        }

        Map<N, Ticket.Queued> heads() {
            return lines.entrySet().stream()
                    .collect(Collectors.toMap(
                            Map.Entry::getKey, line -> line.getValue().first()));
        }
    }
}
