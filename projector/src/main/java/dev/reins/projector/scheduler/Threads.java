package dev.reins.projector.scheduler;

import dev.reins.schemas.Assignment;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.ThreadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The threads' sandboxes, and when each expires. */
final class Threads {
    private final Ledger ledger;
    private final Duration expiry;
    private final NavigableSet<ThreadState> withHomes = new TreeSet<>(Comparator.comparing(ThreadState::idleSince)
            .thenComparing(thread -> thread.key().toString()));

    Threads(Ledger ledger, Duration expiry, Collection<ThreadState> saved) {
        this.ledger = ledger;
        this.expiry = expiry;
        saved.stream().filter(thread -> thread.home() != null).forEach(withHomes::add);
    }

    Optional<ThreadState.Home> homeOf(RunKey run, RunRequest request) {
        return ThreadKey.of(run, request).flatMap(ledger::thread).map(ThreadState::home);
    }

    Assignment.Lineage lineageOf(RunKey run, RunRequest request) {
        return ThreadKey.of(run, request)
                .map(key -> new Assignment.Lineage(
                        ledger.thread(key).map(ThreadState::turns).orElse(0) + 1,
                        homeOf(run, request).map(ThreadState.Home::heritage).orElse(null)))
                .orElse(Assignment.Lineage.NONE);
    }

    void onFinished(Ticket.Assigned run, Report report, Instant now) {
        Heritage heritage = report.heritage();
        Assignment assignment = run.assignment();
        ThreadKey.of(run.run(), assignment.request())
                .ifPresent(key -> save(new ThreadState(
                        key,
                        report.afresh() ? 0 : assignment.lineage().turn(),
                        now,
                        heritage == null
                                ? null
                                : new ThreadState.Home(run.hostId(), run.site(), assignment.provider(), heritage))));
    }

    boolean hasExpiry(Instant now) {
        return !withHomes.isEmpty()
                && withHomes.first().idleSince().plus(expiry).isBefore(now);
    }

    /** A thread that has runs waiting or under way is not idle. */
    void expire(Instant now, int budget, Predicate<ThreadKey> isBusy) {
        for (int i = 0; i < budget && hasExpiry(now); i++) {
            ThreadState due = withHomes.first();
            save(new ThreadState(due.key(), due.turns(), now, isBusy.test(due.key()) ? due.home() : null));
        }
    }

    private void save(ThreadState thread) {
        ledger.thread(thread.key()).ifPresent(withHomes::remove);
        ledger.saveThread(thread);
        if (thread.home() != null) {
            withHomes.add(thread);
        }
    }
}
