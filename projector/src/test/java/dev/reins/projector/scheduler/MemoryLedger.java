package dev.reins.projector.scheduler;

import dev.reins.projector.Admission;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.ThreadKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Keeps tickets as JSON, as the state store does. */
final class MemoryLedger implements Ledger {
    final Map<String, Assignment> assignments = new HashMap<>();
    final List<Admission> admissions = new ArrayList<>();
    private final Map<RunKey, byte[]> tickets = new HashMap<>();
    private final Map<String, LauncherMessage.Profile> launchers = new HashMap<>();

    final Map<ThreadKey, ThreadState> threads = new HashMap<>();
    private final Map<String, byte[]> spends = new HashMap<>();
    SchedulerSettings settings = SchedulerSettings.DEFAULT;

    Scheduler restore() {
        return new Scheduler(
                this,
                settings,
                launchers.values(),
                threads.values(),
                spends.values().stream()
                        .map(json -> Json.read(json, Spend.class))
                        .toList(),
                tickets.keySet().stream().flatMap(run -> ticket(run).stream()).toList());
    }

    @Override
    public Optional<Ticket> ticket(RunKey run) {
        return Optional.ofNullable(tickets.get(run)).map(json -> Json.read(json, Ticket.class));
    }

    @Override
    public void save(RunKey run, Ticket ticket) {
        tickets.put(run, Json.bytes(ticket));
    }

    @Override
    public void saveLauncher(String launcherId, LauncherMessage.Profile profile) {
        launchers.compute(launcherId, (_, _) -> profile);
    }

    @Override
    public void assign(RunKey run, Assignment assignment) {
        assignments.compute(run.runId(), (_, _) -> assignment);
    }

    @Override
    public void announce(RunKey run, Admission admission) {
        admissions.add(admission);
    }

    @Override
    public Optional<ThreadState> thread(ThreadKey key) {
        return Optional.ofNullable(threads.get(key));
    }

    @Override
    public void saveThread(ThreadState thread) {
        threads.put(thread.key(), thread);
    }

    @Override
    public void saveSpend(Spend spend) {
        spends.put(spend.tenant(), Json.bytes(spend));
    }
}
