package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNull;

import dev.reins.projector.scheduler.Ticket.Queued;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs that wait for a slot. Every operation costs the logarithm of their number. */
final class RunQueue {
    static final long MAX_BYTES = 256L * 1024 * 1024;

    private static final Comparator<Queued> TURN = Comparator.<Queued>comparingLong(
                    run -> -(long) run.request().priority())
            .thenComparingLong(Queued::order);

    private final Map<Lane, NavigableSet<Queued>> lanes = new HashMap<>();
    private final NavigableSet<Queued> byDeadline =
            new TreeSet<>(Comparator.comparing(Queued::deadline).thenComparingLong(Queued::order));
    private long bytes;

    /** Runs that the same launchers can take. No provider means the launcher's default. */
    private record Lane(String pool, @Nullable String provider) {
        static Lane of(Queued run) {
            return new Lane(run.request().pool(), run.request().sandbox().provider());
        }
    }

    boolean hasRoomFor(int requestBytes) {
        return bytes + requestBytes <= MAX_BYTES;
    }

    void add(Queued run) {
        lanes.computeIfAbsent(Lane.of(run), _ -> new TreeSet<>(TURN)).add(run);
        byDeadline.add(run);
        bytes += run.requestBytes();
    }

    void remove(Queued run) {
        NavigableSet<Queued> lane = requireNonNull(lanes.get(Lane.of(run)));
        lane.remove(run);
        if (lane.isEmpty()) {
            lanes.remove(Lane.of(run));
        }
        byDeadline.remove(run);
        bytes -= run.requestBytes();
    }

    /** The first in turn of the runs that this launcher can take. */
    Optional<Queued> nextFor(Member launcher) {
        String pool = launcher.profile().pool();
        return Stream.concat(
                        Stream.of(new Lane(pool, null)),
                        launcher.profile().providers().stream().map(name -> new Lane(pool, name)))
                .filter(lane -> lanes.containsKey(lane) && launcher.offers(lane.provider()))
                .map(lane -> requireNonNull(lanes.get(lane)).first())
                .min(TURN);
    }

    Optional<Queued> overdue(Instant now) {
        return byDeadline.isEmpty() || byDeadline.first().deadline().isAfter(now)
                ? Optional.empty()
                : Optional.of(byDeadline.first());
    }
}
