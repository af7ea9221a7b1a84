package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNull;

import dev.reins.projector.scheduler.Ticket.Assigned;
import dev.reins.schemas.Assignment.Reach;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunKey;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The launchers, their leases, and which of them owns each run that has left the queue. */
final class Fleet {
    /** How long a run waits for a launcher that can reach its sandbox. */
    static final int RETURN_TICKS = 600;

    private final Ledger ledger;
    private final Map<String, Member> launchers = new TreeMap<>();
    /** The runs whose owner only stands in, and for how many ticks they have waited. */
    private final Map<RunKey, Integer> stranded = new LinkedHashMap<>();

    Fleet(Ledger ledger, Collection<Profile> saved) {
        this.ledger = ledger;
        saved.forEach(profile -> launchers.put(profile.launcherId(), new Member(profile)));
    }

    /** Takes note of a run's owner, as already saved. */
    void enlist(Assigned run) {
        ownerOf(run).own(run.run(), run.assignment().reach() == Reach.HERE);
        if (run.assignment().reach() == Reach.HERE) {
            stranded.remove(run.run());
        } else {
            stranded.putIfAbsent(run.run(), 0);
        }
    }

    void publish(Assigned run) {
        enlist(run);
        ledger.save(run.run(), run);
        ledger.assign(run.run(), run.assignment());
    }

    void release(Assigned run) {
        ownerOf(run).disown(run.run());
        stranded.remove(run.run());
        ledger.assign(run.run(), null);
    }

    /** Renews a launcher's lease. Call {@link #settle} once its reports have been dealt with. */
    void heard(Profile profile, boolean leaving, Instant now) {
        Member known = launchers.get(profile.launcherId());
        if (known == null || !known.profile().equals(profile)) {
            ledger.saveLauncher(profile.launcherId(), profile);
        }
        launchers
                .computeIfAbsent(profile.launcherId(), _ -> new Member(profile))
                .heard(profile, leaving, now);
    }

    void settle(Profile profile) {
        Member member = requireNonNull(launchers.get(profile.launcherId()));
        if (!member.isAlive()) {
            rehome(member);
        } else if (member.takeRestart()) {
            // It does not know what it last sent, so it may not write under its old epochs.
            runsOf(member).stream()
                    .filter(run -> !run.assignment().bootId().equals(profile.bootId()))
                    .forEach(this::renew);
        }
    }

    /** Gives the run a new epoch under the same launcher. */
    void renew(Assigned run) {
        move(run, ownerOf(run));
    }

    /** The run's stand-in found that it has no sandbox yet, so it can start anywhere. */
    void unpin(Assigned run) {
        if (run.assignment().cancelled()) {
            renew(run);
            return;
        }
        launchers.values().stream()
                .filter(member -> member.takesRuns()
                        && member.freeSlots() > 0
                        && member.serves(
                                Lane.anywhere(run.lane().pool(), run.lane().provider())))
                .max(Comparator.comparingInt(Member::freeSlots))
                .ifPresent(heir -> move(run.placedBy(heir.profile()), heir));
    }

    boolean isAtRest(Instant now) {
        return launchers.values().stream().allMatch(member -> member.isAtRest(now));
    }

    void tick() {
        launchers.values().forEach(Member::tick);
        stranded.replaceAll((_, ticks) -> Math.min(ticks + 1, RETURN_TICKS));
        for (Member member : List.copyOf(launchers.values())) {
            if (!member.isAlive()) {
                rehome(member);
            }
        }
        for (RunKey key : List.copyOf(stranded.keySet())) {
            Assigned run = assigned(key);
            heirOf(run)
                    .filter(heir -> reachOf(run, heir) != run.assignment().reach())
                    .ifPresent(heir -> move(run, heir));
        }
    }

    /** The launcher with most room among those that have both a free slot and something to take. */
    Optional<Member> taker(Predicate<Member> hasWork) {
        return launchers.values().stream()
                .filter(member -> member.takesRuns() && member.freeSlots() > 0 && hasWork.test(member))
                .max(Comparator.comparingInt(Member::freeSlots));
    }

    List<Member> inPool(String pool) {
        return launchers.values().stream()
                .filter(member -> member.isAlive() && member.profile().pool().equals(pool))
                .toList();
    }

    String whyNoSlot(Lane lane) {
        if (launchers.values().stream().anyMatch(member -> member.takesRuns() && member.serves(lane))) {
            return "Waiting for a free slot in pool " + lane.pool();
        }
        return "Waiting for a launcher in pool %s%s%s, where there is none now"
                .formatted(
                        lane.pool(),
                        lane.provider() == null ? "" : " with the %s provider".formatted(lane.provider()),
                        lane.hostId() != null
                                ? " on the host of the thread's sandbox"
                                : lane.site() != null ? " and the account that has the thread's sandbox" : "");
    }

    private void rehome(Member silent) {
        runsOf(silent).forEach(run -> heirOf(run).ifPresent(heir -> move(run, heir)));
        if (silent.runs().isEmpty()) {
            launchers.remove(silent.profile().launcherId());
            ledger.saveLauncher(silent.profile().launcherId(), null);
        }
    }

    /** One that can reach the sandbox, or else any, to stand in. The run's own host goes first, as it has the host paths. */
    private Optional<Member> heirOf(Assigned run) {
        return launchers.values().stream()
                .filter(Member::takesRuns)
                .max(Comparator.<Member, Boolean>comparing(member -> member.serves(run.lane()))
                        .thenComparing(member -> member.profile().hostId().equals(run.hostId()))
                        .thenComparingInt(Member::freeSlots));
    }

    private Reach reachOf(Assigned run, Member owner) {
        if (owner.serves(run.lane())) {
            return Reach.HERE;
        }
        boolean givenUp =
                run.assignment().reach() == Reach.GIVEN_UP || stranded.getOrDefault(run.run(), 0) >= RETURN_TICKS;
        return givenUp ? Reach.GIVEN_UP : Reach.AWAY;
    }

    private void move(Assigned run, Member heir) {
        ownerOf(run).disown(run.run());
        publish(run.movedTo(heir.profile(), reachOf(run, heir)));
    }

    private List<Assigned> runsOf(Member member) {
        return member.runs().stream().map(this::assigned).toList();
    }

    private Assigned assigned(RunKey run) {
        return (Assigned) ledger.ticket(run).orElseThrow();
    }

    private Member ownerOf(Assigned run) {
        return requireNonNull(launchers.get(run.launcherId()));
    }
}
