package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNull;

import dev.reins.projector.scheduler.Ticket.Queued;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.SharedRoom;
import dev.reins.schemas.ThreadKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The runs that wait. A thread's runs enter the {@link Contest} one at a time. Every operation costs a logarithm. */
final class RunQueue {
    private static final long MAX_BYTES = 256L * 1024 * 1024;

    private final Contest contest;
    private final Threads threads;
    private final NavigableMap<Long, Queued> byOrder = new TreeMap<>();
    private final NavigableSet<Queued> byDeadline =
            new TreeSet<>(Comparator.comparing(Queued::deadline).thenComparingLong(Queued::order));
    private final Map<ThreadKey, NavigableMap<Long, Queued>> byThread = new HashMap<>();
    private final Set<ThreadKey> runningThreads = new HashSet<>();
    private final Map<RunKey, Lane> inContest = new HashMap<>();
    private final SharedRoom bytes = new SharedRoom(MAX_BYTES);
    private long reviewedTo = -1;

    RunQueue(Map<String, Integer> maxRunning, DailyBudgets budgets, Threads threads) {
        this.contest = new Contest(maxRunning, budgets);
        this.threads = threads;
    }

    boolean isEmpty() {
        return byOrder.isEmpty();
    }

    boolean hasRoomFor(String tenant, int requestBytes) {
        return bytes.fits(tenant, requestBytes);
    }

    /** Runs are added in their order. */
    void add(Queued run) {
        byOrder.put(run.order(), run);
        byDeadline.add(run);
        bytes.take(run.run().tenant(), run.requestBytes());
        ThreadKey.of(run.run(), run.request())
                .ifPresentOrElse(
                        thread -> {
                            byThread.computeIfAbsent(thread, _ -> new TreeMap<>())
                                    .put(run.order(), run);
                            advance(thread);
                        },
                        () -> enter(run));
    }

    void remove(Queued run) {
        byOrder.remove(run.order());
        byDeadline.remove(run);
        bytes.free(run.run().tenant(), run.requestBytes());
        Optional.ofNullable(inContest.remove(run.run())).ifPresent(lane -> contest.remove(run, lane));
        ThreadKey.of(run.run(), run.request()).ifPresent(thread -> {
            byThread.computeIfPresent(
                    thread, (_, turns) -> turns.remove(run.order()) != null && turns.isEmpty() ? null : turns);
            advance(thread);
        });
    }

    /** Takes the run's thread, key and share of its tenant's limit. Call it before removing the run. */
    void started(RunKey run, RunRequest request) {
        contest.started(run, request);
        ThreadKey.of(run, request).ifPresent(runningThreads::add);
    }

    void finished(RunKey run, RunRequest request) {
        contest.finished(run, request);
        ThreadKey.of(run, request).ifPresent(thread -> {
            runningThreads.remove(thread);
            advance(thread);
        });
    }

    boolean isBusy(ThreadKey thread) {
        return runningThreads.contains(thread) || byThread.containsKey(thread);
    }

    /** The first in turn of the runs that this launcher can take. */
    Optional<Queued> nextFor(Member launcher) {
        return contest.first(launcher.lanes());
    }

    Optional<Lane> laneOf(Queued run) {
        return Optional.ofNullable(inContest.get(run.run()));
    }

    /** Empty if the run has left the queue. */
    Optional<String> whyWaiting(Queued run, Function<Lane, String> whyNoSlot) {
        if (!byOrder.containsKey(run.order())) {
            return Optional.empty();
        }
        return laneOf(run)
                .map(lane -> contest.whyNot(run).orElseGet(() -> whyNoSlot.apply(lane)))
                .or(() -> Optional.of("Waiting for the earlier runs of thread "
                        + run.request().threadId()));
    }

    /** The next few runs, going round the queue from call to call. */
    List<Queued> nextToReview(int count) {
        List<Queued> some = Stream.iterate(
                        byOrder.higherEntry(reviewedTo), Objects::nonNull, entry -> byOrder.higherEntry(entry.getKey()))
                .limit(count)
                .map(Map.Entry::getValue)
                .toList();
        reviewedTo = some.size() < count ? -1 : some.getLast().order();
        return some;
    }

    Optional<Queued> overdue(Instant now) {
        return byDeadline.isEmpty() || byDeadline.first().deadline().isAfter(now)
                ? Optional.empty()
                : Optional.of(byDeadline.first());
    }

    private void advance(ThreadKey thread) {
        NavigableMap<Long, Queued> turns = byThread.get(thread);
        if (turns != null && !runningThreads.contains(thread)) {
            Queued next = requireNonNull(turns.firstEntry()).getValue();
            if (!inContest.containsKey(next.run())) {
                enter(next);
            }
        }
    }

    private void enter(Queued run) {
        RunRequest request = run.request();
        Lane lane = threads.homeOf(run.run(), request)
                .map(home -> Lane.reaching(request.pool(), home.provider(), home.hostId(), home.site()))
                .orElseGet(() -> Lane.anywhere(request.pool(), request.sandbox().provider()));
        inContest.put(run.run(), lane);
        contest.add(run, lane);
    }
}
