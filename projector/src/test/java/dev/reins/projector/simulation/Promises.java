package dev.reins.projector.simulation;

import dev.reins.projector.Admission;
import dev.reins.projector.simulation.Progress.Note;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.ThreadKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Sees everything as it happens, and throws at the first broken promise. */
final class Promises {
    private final World world;
    private final Map<String, Profile> boots = new HashMap<>();
    private final Map<ThreadKey, Heritage> heritages = new HashMap<>();

    Promises(World world) {
        this.world = world;
    }

    void onBoot(Profile launcher) {
        boots.put(launcher.bootId(), launcher);
    }

    void onAgentStart(SimRun run) {
        require(++run.agentStarts == 1, "One agent:", run, "started another");
    }

    void onAgentStop(SimRun run) {
        require(
                run.progress.has(Note.STOPPING),
                "The agent lives on:",
                run,
                "was stopped, which its journal does not say");
    }

    void onEntering(String ground, String place) {
        require(place.startsWith(ground + "/"), "One place:", place, "is out of reach from", ground);
    }

    void onRemoval(String place) {
        for (SimRun run : world.runs.values()) {
            Heritage inherited =
                    run.assignment == null ? null : run.assignment.lineage().heritage();
            boolean uses = place.equals(run.progress.place) || (inherited != null && place.equals(inherited.place()));
            require(
                    !uses || run.verdict != null,
                    "The agent lives on: the sandbox of",
                    run,
                    "was removed before its verdict");
        }
        heritages.forEach((thread, heritage) -> require(
                !heritage.place().equals(place)
                        || assigned()
                                .anyMatch(run -> run.thread().equals(Optional.of(thread))
                                        && run.verdict != null
                                        && !run.progress.leavesItFit(true)),
                "A thread keeps its sandbox:",
                thread,
                "lost",
                place));
    }

    void onHeritage(ThreadKey thread, Heritage heritage) {
        world.log("Thread", thread, "keeps", heritage == null ? "nothing" : heritage.place());
        require(
                heritage == null
                        || world.sandboxes.containsKey(heritage.place())
                        || heritage.equals(heritages.get(thread)),
                "A thread keeps its sandbox:",
                thread,
                "is left one that is gone");
        heritages.compute(thread, (_, _) -> heritage);
    }

    void onStored(SimRun run, Entry entry) {
        boolean accepted = world.accepts(run.rule, entry);
        world.log("The journal of", run, accepted || entry.isClaim() ? "gains" : "ignores", entry);
        if (!accepted) {
            return;
        }
        if (entry.kind().equals(Entry.STDOUT)) {
            require(
                    entry.text().equals("line " + (linesOf(run) + 1)),
                    "Every line once:",
                    run,
                    "has",
                    entry,
                    "out of turn");
        }
        run.accepted.add(entry);
        run.progress.apply(entry);
        if (entry.last()) {
            onVerdict(run, RunStatus.valueOf(entry.text()));
            require(
                    run.verdict != RunStatus.SUCCEEDED || linesOf(run) == run.lines,
                    "Every line once:",
                    run,
                    "lacks some");
            require(
                    run.verdict != RunStatus.FAILED || run.setupFails || run.givenUp,
                    "The agent lives on:",
                    run,
                    "failed for no cause");
        }
    }

    void onRead(SimRun run, long seq, Entry entry) {
        require(
                seq <= run.accepted.size() && entry.equals(run.accepted.get((int) seq - 1)),
                "The same for every reader: one got",
                entry,
                "as entry",
                seq,
                "of",
                run);
    }

    void onAdmission(SimRun run, Admission admission) {
        switch (admission) {
            case Admission.Admitted _ -> {
                require(!run.admitted, "One agent:", run, "was admitted twice");
                run.admitted = true;
            }
            case Admission.EndedInQueue ended -> {
                world.log(run, "ends in the queue");
                require(run.lastEpoch == 0, "One verdict:", run, "has had an owner");
                onVerdict(run, ended.outcome().status());
            }
            case Admission.Erased _ -> {
                world.log(run, "is erased");
                require(run.verdict != null && run.assignment == null, "One verdict:", run, "was erased while live");
            }
            case Admission.Waiting _ -> {}
        }
    }

    void onState(SimRun run, StoredRun state) {
        RunStatus status = state.run().status();
        require(
                !status.isFinal() || status == run.verdict,
                "One verdict:",
                run,
                "is shown as",
                status,
                "but is",
                run.verdict);
        run.state = state;
    }

    void onAssignment(SimRun run, Assignment next) {
        Assignment before = run.assignment;
        run.assignment = next;
        if (next == null) {
            world.log("The scheduler withdraws", run);
            require(run.verdict != null, "One verdict:", run, "was withdrawn with none");
            return;
        }
        world.log(
                "The scheduler gives",
                run,
                "to",
                next.bootId(),
                "in epoch",
                next.epoch(),
                next.reach(),
                next.cancelled() ? "cancelled" : "");
        boolean sameSpell = before != null
                && before.epoch() == next.epoch()
                && before.bootId().equals(next.bootId());
        require(
                sameSpell || next.epoch() == run.lastEpoch + 1,
                "One owner:",
                run,
                "is in epoch",
                next.epoch(),
                "again");
        run.lastEpoch = next.epoch();
        if (run.agentStarts > 0 && next.reach() == Assignment.Reach.HERE) {
            run.hosts.add(boots.get(next.bootId()).hostId());
        }
        run.givenUp |= next.reach() == Assignment.Reach.GIVEN_UP;
        if (before == null) {
            require(run.verdict == null, "One verdict:", run, "was assigned after its own");
            checkLimits(run);
        }
    }

    /** What keeps the world from being at rest, with every run ended and nothing left. */
    Optional<String> unfinished() {
        for (SimRun run : world.runs.values()) {
            boolean shownAsOver =
                    run.erased || (run.state != null && run.state.run().status().isFinal());
            if (run.admitted && (!shownAsOver || run.assignment != null)) {
                return Optional.of("Every run ends: " + run + " has not");
            }
        }
        return world.sandboxes.keySet().stream().findFirst().map(place -> "Nothing is left: " + place + " is");
    }

    void atRest() {
        world.journal.compact();
        for (Command command : world.commands) {
            require(
                    command.op() != Command.Op.SUBMIT || world.runs.get(command.run()).admitted,
                    "Every run ends:",
                    command.run(),
                    "was never admitted");
        }
        for (SimRun run : world.runs.values()) {
            if (run.erased) {
                require(
                        world.journal.next(run, JournalIndex.NONE, 0) == null,
                        "Nothing is left: the erased",
                        run,
                        "has records");
            } else {
                require(
                        new SimReader(world).readAll(run) == run.accepted.size(),
                        "The same for every reader:",
                        run,
                        "has lost entries");
            }
        }
    }

    private void onVerdict(SimRun run, RunStatus verdict) {
        require(run.verdict == null, "One verdict:", run, "has two");
        require(verdict != RunStatus.CANCELLED || run.cancelSent, "One verdict: nobody cancelled", run);
        run.verdict = verdict;
    }

    /** Only a new run needs a free slot: a takeover may overfill a launcher. */
    private void checkLimits(SimRun run) {
        List<SimRun> ofTenant = assigned()
                .filter(other -> other.key.tenant().equals(run.key.tenant()))
                .toList();
        require(
                ofTenant.size() <= SimScheduler.MAX_RUNNING.getOrDefault(run.key.tenant(), Integer.MAX_VALUE),
                "No limit is exceeded: the tenant runs",
                ofTenant);
        for (Function<RunRequest, String> name :
                List.<Function<RunRequest, String>>of(RunRequest::threadId, RunRequest::concurrencyKey)) {
            String held = name.apply(run.request);
            require(
                    held == null
                            || ofTenant.stream()
                                            .filter(other -> held.equals(name.apply(other.request)))
                                            .count()
                                    == 1,
                    "No limit is exceeded:",
                    run,
                    "shares",
                    held);
        }
        Profile launcher = boots.get(run.assignment.bootId());
        long inSlots = assigned()
                .map(other -> other.assignment)
                .filter(other ->
                        other.reach() == Assignment.Reach.HERE && other.bootId().equals(launcher.bootId()))
                .count();
        require(inSlots <= launcher.slots(), "No limit is exceeded:", launcher.bootId(), "has runs:", inSlots);
    }

    private Stream<SimRun> assigned() {
        return world.runs.values().stream().filter(run -> run.assignment != null);
    }

    private static long linesOf(SimRun run) {
        return run.accepted.stream()
                .filter(entry -> entry.kind().equals(Entry.STDOUT))
                .count();
    }

    private static void require(boolean kept, Object... otherwise) {
        if (!kept) {
            throw new AssertionError(World.sentence(otherwise));
        }
    }
}
