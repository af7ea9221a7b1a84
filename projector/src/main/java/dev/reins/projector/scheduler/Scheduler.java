package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Harnesses;
import dev.reins.projector.Admission;
import dev.reins.projector.scheduler.Ticket.Assigned;
import dev.reins.projector.scheduler.Ticket.Erased;
import dev.reins.projector.scheduler.Ticket.Finished;
import dev.reins.projector.scheduler.Ticket.Queued;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage.Heartbeat;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Admits runs and gives each one owner at a time. It has no clock and does no I/O but through its {@link Ledger}. */
final class Scheduler {
    /** How many runs or threads one tick may deal with for each purpose, so that commands never wait long behind it. */
    private static final int TICK_BUDGET = 500;

    private final Ledger ledger;
    private final @Nullable Duration retention;
    private final Fleet fleet;
    private final Threads threads;
    private final LimitRules limits;
    private final DailyBudgets budgets;
    private final RunQueue queue;
    private final Map<RunKey, String> announcedWaits = new HashMap<>();
    /** Empty unless there is a retention. */
    private final NavigableSet<Finished> toAgeOut = new TreeSet<>(
            Comparator.comparing(Finished::at).thenComparing(run -> run.run().toString()));

    Scheduler(
            Ledger ledger,
            SchedulerSettings settings,
            Collection<Profile> savedLaunchers,
            Collection<ThreadState> savedThreads,
            Collection<Spend> savedSpends,
            Collection<Ticket> savedTickets) {
        this.ledger = ledger;
        retention = settings.retention();
        fleet = new Fleet(ledger, savedLaunchers);
        threads = new Threads(ledger, settings.threadExpiry(), savedThreads);
        limits = settings.limits();
        budgets = new DailyBudgets(ledger, settings.dailyUsd(), savedSpends);
        queue = new RunQueue(settings.maxRunning(), budgets, threads);
        NavigableMap<Long, Queued> waiting = new TreeMap<>();
        for (Ticket ticket : savedTickets) {
            switch (ticket) {
                case Queued queued -> waiting.put(queued.order(), queued);
                case Assigned assigned -> {
                    fleet.enlist(assigned);
                    budgets.started(assigned.run(), assigned.assignment().request());
                    queue.started(assigned.run(), assigned.assignment().request());
                }
                case Finished finished -> age(finished);
                case Erased _ -> {}
            }
        }
        waiting.values().forEach(queue::add);
    }

    /** Carries out a checked command, or throws a {@link Refusal} having changed nothing. */
    void onCommand(Command command, long order, Instant now) {
        budgets.setTime(now);
        RunKey run = command.run();
        switch (command.op()) {
            case SUBMIT -> submit(run, requireNonNull(command.request()), order, now);
            case CANCEL -> cancel(run, now);
            case ERASE -> erase(run);
            case APPROVE ->
                answer(
                        run,
                        new Assignment.Answer(requireNonNull(command.approvalId()), requireNonNull(command.allow())));
        }
    }

    void onHeartbeat(Heartbeat heartbeat, Instant now) {
        budgets.setTime(now);
        fleet.heard(heartbeat.launcher(), heartbeat.leaving(), now);
        for (Report report : heartbeat.reports()) {
            // A report from an earlier owner changes nothing.
            if (ledger.ticket(report.run()).orElse(null) instanceof Assigned run
                    && run.assignment().epoch() == report.epoch()) {
                switch (report.outcome()) {
                    case FINISHED -> finish(run, report, now);
                    case RELEASED -> fleet.renew(run);
                    case UNPLACED -> fleet.unpin(run);
                }
            }
        }
        fleet.settle(heartbeat.launcher());
        dispatch(now);
    }

    /** A tick costs a transaction, which an idle installation is spared. */
    boolean needsTick(Instant now) {
        return !fleet.isAtRest(now) || !queue.isEmpty() || threads.hasExpiry(now) || hasAgedRun(now);
    }

    void onTick(Instant now) {
        budgets.setTime(now);
        fleet.tick();
        for (int i = 0; i < TICK_BUDGET && queue.overdue(now).isPresent(); i++) {
            Queued late = queue.overdue(now).orElseThrow();
            endInQueue(
                    late,
                    now,
                    StatusChange.failed(ErrorCode.QUEUE_TIMEOUT.error(
                            "The run did not start within %d s. %s. Remove that cause, or raise limits.queueSeconds."
                                    .formatted(
                                            late.request().limits().queue().toSeconds(),
                                            whyWaiting(late).orElseThrow()))));
        }
        dispatch(now);
        for (Queued run : queue.nextToReview(TICK_BUDGET)) {
            String why = whyWaiting(run).orElseThrow();
            if (!why.equals(announcedWaits.put(run.run(), why))) {
                ledger.announce(run.run(), new Admission.Waiting(why));
            }
        }
        threads.expire(now, TICK_BUDGET, queue::isBusy);
        for (int i = 0; i < TICK_BUDGET && hasAgedRun(now); i++) {
            erase(toAgeOut.first().run());
        }
    }

    private boolean hasAgedRun(Instant now) {
        return !toAgeOut.isEmpty()
                && toAgeOut.first().at().plus(requireNonNull(retention)).isBefore(now);
    }

    private void submit(RunKey run, RunRequest asked, long order, Instant now) {
        String fingerprint = asked.fingerprint();
        Optional<Ticket> existing = ledger.ticket(run);
        if (existing.isPresent()) {
            Objections.toRepeat(run, existing.get(), fingerprint);
            return;
        }
        Harnesses.check(asked);
        RunRequest request = limits.apply(asked);
        checkPlacement(run, asked, request);
        int requestBytes = Json.bytes(request).length;
        if (!queue.hasRoomFor(run.tenant(), requestBytes)) {
            throw new Refusal(
                    ErrorCode.QUEUE_FULL,
                    "The queue holds its limit of 256 MiB of requests. Submit again once runs have started.");
        }
        var queued = new Queued(
                run,
                fingerprint,
                request,
                requestBytes,
                order,
                now.plus(request.limits().queue()));
        ledger.save(run, queued);
        queue.add(queued);
        dispatch(now);
        Optional<String> why = whyWaiting(queued);
        why.ifPresent(text -> announcedWaits.put(run, text));
        ledger.announce(
                run,
                new Admission.Admitted(
                        now, request.harness(), request.threadId(), request.labels(), fingerprint, why.orElse(null)));
    }

    /** @param request the one that was asked for, with the configuration's limits */
    private void checkPlacement(RunKey run, RunRequest asked, RunRequest request) {
        Objections.toPlacement(
                asked,
                threads.homeOf(run, asked),
                fleet.inPool(asked.pool()),
                (provider, offer) -> budgets.whyUncounted(run, asked, provider, offer)
                        .or(() -> offer.lack(request).map(lack -> Objections.toConfiguredCap(lack, provider))));
    }

    private void cancel(RunKey run, Instant now) {
        switch (ticketOf(run)) {
            case Queued queued -> {
                endInQueue(queued, now, StatusChange.to(RunStatus.CANCELLED, null));
                dispatch(now);
            }
            case Assigned assigned ->
                fleet.publish(assigned.with(assigned.assignment().asCancelled()));
            case Finished _, Erased _ -> {}
        }
    }

    /** The first answer stands. Which approvals are open, only the owner knows. */
    private void answer(RunKey run, Assignment.Answer answer) {
        if (!(ticketOf(run) instanceof Assigned assigned)
                || !assigned.assignment().request().restrictsCommands()) {
            throw Refusal.noSuchApproval(run, answer.approvalId());
        }
        Optional<Boolean> earlier = assigned.assignment().answerTo(answer.approvalId());
        if (earlier.isEmpty()) {
            fleet.publish(assigned.with(assigned.assignment().with(answer)));
        } else if (earlier.get() != answer.allow()) {
            throw new Refusal(
                    ErrorCode.CONFLICT,
                    "Approval %s was already %s.".formatted(answer.approvalId(), earlier.get() ? "given" : "denied"));
        }
    }

    private void erase(RunKey run) {
        switch (ticketOf(run)) {
            case Queued _ ->
                throw new Refusal(
                        ErrorCode.RUN_NOT_FINISHED, "Run %s is still queued. Cancel it first.".formatted(run.runId()));
            // Users see a run end before its launcher has cleared up and reported it.
            case Assigned assigned -> ledger.save(run, assigned.toBeErased());
            case Finished finished -> {
                toAgeOut.remove(finished);
                ledger.save(run, new Erased());
                ledger.announce(run, new Admission.Erased());
            }
            case Erased _ -> {}
        }
    }

    private void dispatch(Instant now) {
        Predicate<Member> hasWork = member -> queue.nextFor(member).isPresent();
        for (var taker = fleet.taker(hasWork); taker.isPresent(); taker = fleet.taker(hasWork)) {
            assign(queue.nextFor(taker.get()).orElseThrow(), taker.get(), now);
        }
    }

    private void assign(Queued run, Member member, Instant now) {
        Profile launcher = member.profile();
        String provider = member.providerFor(queue.laneOf(run).orElseThrow().provider());
        // It may have been queued before this launcher came, or before its tenant had a budget.
        Optional<Refusal> uncounted =
                budgets.whyUncounted(run.run(), run.request(), provider, launcher.offerOf(provider));
        if (uncounted.isPresent()) {
            endInQueue(run, now, StatusChange.failed(uncounted.get().asError()));
            return;
        }
        budgets.started(run.run(), run.request());
        var assignment = Assignment.first(
                launcher.bootId(), provider, run.request(), threads.lineageOf(run.run(), run.request()));
        queue.started(run.run(), run.request());
        leaveQueue(run);
        fleet.publish(new Assigned(
                run.run(),
                run.fingerprint(),
                launcher.launcherId(),
                launcher.hostId(),
                launcher.sites().get(provider),
                assignment,
                false));
    }

    private void finish(Assigned run, Report report, Instant now) {
        // The thread takes the sandbox over before the run lets go of it, or a reaper might find it unowned.
        threads.onFinished(run, report, now);
        fleet.release(run);
        budgets.finished(run.run(), run.assignment().request(), report.costUsd());
        queue.finished(run.run(), run.assignment().request());
        conclude(new Finished(run.run(), run.fingerprint(), now));
        if (run.erase()) {
            erase(run.run());
        }
    }

    private void endInQueue(Queued run, Instant now, StatusChange outcome) {
        leaveQueue(run);
        conclude(new Finished(run.run(), run.fingerprint(), now));
        ledger.announce(run.run(), new Admission.EndedInQueue(now, outcome));
    }

    private void leaveQueue(Queued run) {
        queue.remove(run);
        announcedWaits.remove(run.run());
    }

    private void conclude(Finished run) {
        ledger.save(run.run(), run);
        age(run);
    }

    private void age(Finished run) {
        if (retention != null) {
            toAgeOut.add(run);
        }
    }

    private Optional<String> whyWaiting(Queued run) {
        return queue.whyWaiting(run, fleet::whyNoSlot);
    }

    private Ticket ticketOf(RunKey run) {
        return ledger.ticket(run).orElseThrow(() -> Refusal.noSuchRun(run));
    }
}
