package dev.reins.projector.scheduler;

import dev.reins.projector.Admission;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.ThreadKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The real {@link Scheduler} on a ledger whose writes count only once committed. */
public final class TransactionalScheduler {
    public static final int RETURN_TICKS = Fleet.RETURN_TICKS;

    private final SchedulerSettings settings;
    private final Output output;
    private final List<Runnable> uncommitted = new ArrayList<>();
    private final Store committed = new Store();
    private Store working;
    private Scheduler scheduler;

    /** A null is a tombstone. */
    public interface Output {
        void assign(RunKey run, Assignment assignment);

        void keep(ThreadKey thread, Heritage heritage);

        void announce(RunKey run, Admission admission);
    }

    public TransactionalScheduler(SchedulerSettings settings, Output output) {
        this.settings = settings;
        this.output = output;
        abort();
    }

    public void onCommand(Command command, long order, Instant now) {
        scheduler.onCommand(command, order, now);
    }

    public void onMessage(LauncherMessage message, Instant now) {
        switch (message) {
            case LauncherMessage.Heartbeat heartbeat -> scheduler.onHeartbeat(heartbeat, now);
            case LauncherMessage.Tick _ -> scheduler.onTick(now);
        }
    }

    public boolean needsTick(Instant now) {
        return scheduler.needsTick(now);
    }

    public void commit() {
        uncommitted.forEach(Runnable::run);
        uncommitted.clear();
    }

    /** Starts afresh from what was committed. */
    public void abort() {
        uncommitted.clear();
        working = new Store();
        working.tickets.putAll(committed.tickets);
        working.threads.putAll(committed.threads);
        working.spends.putAll(committed.spends);
        working.launchers.putAll(committed.launchers);
        scheduler = new Scheduler(
                working,
                settings,
                working.launchers.values(),
                working.threads.values(),
                working.spends.values(),
                working.tickets.values());
    }

    private final class Store implements Ledger {
        final Map<RunKey, Ticket> tickets = new HashMap<>();
        final Map<ThreadKey, ThreadState> threads = new HashMap<>();
        final Map<String, Spend> spends = new HashMap<>();
        final Map<String, Profile> launchers = new HashMap<>();

        @Override
        public Optional<Ticket> ticket(RunKey run) {
            return Optional.ofNullable(tickets.get(run));
        }

        @Override
        public void save(RunKey run, Ticket ticket) {
            write(store -> store.tickets.put(run, ticket));
        }

        @Override
        public Optional<ThreadState> thread(ThreadKey key) {
            return Optional.ofNullable(threads.get(key));
        }

        @Override
        public void saveThread(ThreadState thread) {
            write(store -> store.threads.put(thread.key(), thread));
            uncommitted.add(() -> output.keep(
                    thread.key(), thread.home() == null ? null : thread.home().heritage()));
        }

        @Override
        public void saveSpend(Spend spend) {
            write(store -> store.spends.put(spend.tenant(), spend));
        }

        @Override
        public void saveLauncher(String launcherId, Profile profile) {
            write(store -> store.launchers.compute(launcherId, (_, _) -> profile));
        }

        @Override
        public void assign(RunKey run, Assignment assignment) {
            uncommitted.add(() -> output.assign(run, assignment));
        }

        @Override
        public void announce(RunKey run, Admission admission) {
            uncommitted.add(() -> output.announce(run, admission));
        }

        private void write(Consumer<Store> change) {
            change.accept(this);
            uncommitted.add(() -> change.accept(committed));
        }
    }
}
