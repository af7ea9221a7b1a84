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
import dev.reins.schemas.LauncherMessage.Spell;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Admits runs and gives each one owner at a time. It has no clock and does no I/O but through its {@link Ledger}. */
final class Scheduler {
    private final Ledger ledger;
    private final RunQueue queue = new RunQueue();
    private final Map<String, Member> launchers = new TreeMap<>();

    Scheduler(Ledger ledger, Collection<Profile> savedLaunchers, Collection<Ticket> savedTickets) {
        this.ledger = ledger;
        savedLaunchers.forEach(profile -> launchers.put(profile.launcherId(), new Member(profile)));
        for (Ticket ticket : savedTickets) {
            if (ticket instanceof Queued queued) {
                queue.add(queued);
            } else if (ticket instanceof Assigned assigned) {
                ownerOf(assigned).runs().add(assigned.run());
            }
        }
    }

    /** Carries out a checked command, or throws a {@link Refusal} having changed nothing. */
    void onCommand(Command command, long order, Instant now) {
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

    void onHeartbeat(Heartbeat heartbeat) {
        Profile profile = heartbeat.launcher();
        Member known = launchers.get(profile.launcherId());
        boolean changed = known == null || !known.profile().equals(profile);
        Member member = launchers.computeIfAbsent(profile.launcherId(), _ -> new Member(profile));
        member.heard(profile, heartbeat.leaving());
        heartbeat.finished().forEach(spell -> current(spell).ifPresent(this::finish));
        heartbeat.released().forEach(spell -> current(spell).ifPresent(run -> move(run, member)));
        if (changed) {
            ledger.saveLauncher(profile.launcherId(), profile);
            // A restarted launcher does not know what it last sent, so it may not write under its old epochs.
            runsOf(member).stream()
                    .filter(run -> !run.assignment().bootId().equals(profile.bootId()))
                    .forEach(run -> move(run, member));
        }
        if (heartbeat.leaving()) {
            rehome(member);
        }
        dispatch();
    }

    void onTick(Instant now) {
        launchers.values().forEach(Member::tick);
        for (Member member : List.copyOf(launchers.values())) {
            if (!member.isAlive()) {
                rehome(member);
            }
        }
        for (var late = queue.overdue(now); late.isPresent(); late = queue.overdue(now)) {
            RunRequest request = late.get().request();
            endInQueue(
                    late.get(),
                    now,
                    StatusChange.failed(ErrorCode.QUEUE_TIMEOUT.error(
                            "No launcher in pool %s took the run within %d s. Start one, raise launcher.slots, or raise limits.queueSeconds."
                                    .formatted(
                                            request.pool(),
                                            request.limits().queue().toSeconds()))));
        }
    }

    private void submit(RunKey run, RunRequest request, long order, Instant now) {
        String fingerprint = request.fingerprint();
        Optional<Ticket> existing = ledger.ticket(run);
        if (existing.isPresent()) {
            refuseUnlessSame(run, existing.get(), fingerprint);
            return;
        }
        Harnesses.check(request);
        refuseUnlessOffered(request);
        int requestBytes = Json.bytes(request).length;
        if (!queue.hasRoomFor(requestBytes)) {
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
        ledger.announce(
                run, new Admission.Admitted(now, request.harness(), request.threadId(), request.labels(), fingerprint));
        ledger.save(run, queued);
        queue.add(queued);
        dispatch();
    }

    private static void refuseUnlessSame(RunKey run, Ticket existing, String fingerprint) {
        String known = switch (existing) {
            case Queued queued -> queued.fingerprint();
            case Assigned assigned -> assigned.fingerprint();
            case Finished finished -> finished.fingerprint();
            case Erased _ ->
                throw new Refusal(
                        ErrorCode.RUN_ERASED,
                        "Run %s was erased, and its id stays taken. Use a new `runId`.".formatted(run.runId()));
        };
        if (!known.equals(fingerprint)) {
            throw new Refusal(
                    ErrorCode.CONFLICT,
                    "Run %s was submitted with another request. Use a new `runId`.".formatted(run.runId()));
        }
    }

    /** A pool with no launcher yet may get one, so its runs queue. */
    private void refuseUnlessOffered(RunRequest request) {
        List<Member> pool = launchers.values().stream()
                .filter(member -> member.profile().pool().equals(request.pool()))
                .toList();
        List<Optional<String>> objections = pool.stream()
                .map(member -> member.whyNot(request.sandbox().provider()))
                .toList();
        if (!objections.isEmpty() && objections.stream().allMatch(Optional::isPresent)) {
            throw new Refusal(ErrorCode.UNSUPPORTED, objections.getFirst().orElseThrow());
        }
        if (pool.stream()
                .anyMatch(member ->
                        member.providerFor(request.sandbox().provider()).equals("host"))) {
            Harnesses.checkUnisolated(request);
        }
    }

    private void cancel(RunKey run, Instant now) {
        switch (ticketOf(run)) {
            case Queued queued -> endInQueue(queued, now, StatusChange.to(RunStatus.CANCELLED, null));
            case Assigned assigned ->
                publish(assigned.with(assigned.assignment().asCancelled()));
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
            publish(assigned.with(assigned.assignment().with(answer)));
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
            case Finished _ -> {
                ledger.save(run, new Erased());
                ledger.announce(run, new Admission.Erased());
            }
            case Erased _ -> {}
        }
    }

    private void dispatch() {
        while (true) {
            Optional<Member> taker = launchers.values().stream()
                    .filter(member -> member.takesRuns()
                            && member.freeSlots() > 0
                            && queue.nextFor(member).isPresent())
                    .max(Comparator.comparingInt(Member::freeSlots));
            if (taker.isEmpty()) {
                return;
            }
            assign(queue.nextFor(taker.get()).orElseThrow(), taker.get());
        }
    }

    private void assign(Queued run, Member member) {
        queue.remove(run);
        member.runs().add(run.run());
        Profile launcher = member.profile();
        var assignment = Assignment.first(
                launcher.bootId(), member.providerFor(run.request().sandbox().provider()), run.request());
        publish(new Assigned(
                run.run(), run.fingerprint(), launcher.launcherId(), launcher.hostId(), assignment, false));
    }

    /** Moves a silent launcher's runs to one that can reach them or, in the end, to any that can write their verdict. */
    private void rehome(Member silent) {
        for (Assigned run : runsOf(silent)) {
            Predicate<Member> reaches = member -> member.profile().hostId().equals(run.hostId())
                    && member.offers(run.assignment().provider());
            launchers.values().stream()
                    .filter(member -> member.takesRuns() && (reaches.test(member) || silent.isGivenUp()))
                    .max(Comparator.comparing(reaches::test).thenComparingInt(Member::freeSlots))
                    .ifPresent(heir -> move(run, heir));
        }
        if (silent.isGivenUp() && silent.runs().isEmpty()) {
            launchers.remove(silent.profile().launcherId());
            ledger.saveLauncher(silent.profile().launcherId(), null);
        }
    }

    private void move(Assigned run, Member heir) {
        ownerOf(run).runs().remove(run.run());
        heir.runs().add(run.run());
        publish(run.movedTo(heir.profile()));
    }

    private void publish(Assigned run) {
        ledger.save(run.run(), run);
        ledger.assign(run.run(), run.assignment());
    }

    private void finish(Assigned run) {
        ownerOf(run).runs().remove(run.run());
        ledger.save(run.run(), new Finished(run.fingerprint()));
        ledger.assign(run.run(), null);
        if (run.erase()) {
            erase(run.run());
        }
    }

    private void endInQueue(Queued run, Instant now, StatusChange outcome) {
        queue.remove(run);
        ledger.save(run.run(), new Finished(run.fingerprint()));
        ledger.announce(run.run(), new Admission.EndedInQueue(now, outcome));
    }

    /** Empty if the spell is over: a report from an earlier owner changes nothing. */
    private Optional<Assigned> current(Spell spell) {
        return ledger.ticket(spell.run()).orElse(null) instanceof Assigned run
                        && run.assignment().epoch() == spell.epoch()
                ? Optional.of(run)
                : Optional.empty();
    }

    private List<Assigned> runsOf(Member member) {
        return member.runs().stream().map(run -> (Assigned) ticketOf(run)).toList();
    }

    private Member ownerOf(Assigned run) {
        return requireNonNull(launchers.get(run.launcherId()));
    }

    private Ticket ticketOf(RunKey run) {
        return ledger.ticket(run).orElseThrow(() -> Refusal.noSuchRun(run));
    }
}
