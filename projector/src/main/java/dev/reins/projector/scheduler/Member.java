package dev.reins.projector.scheduler;

import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A launcher as the scheduler sees it: its lease and its runs. */
final class Member {
    static final int LEASE_TICKS = 4;

    /** Heartbeats come each second. */
    private static final Duration LATE = Duration.ofMillis(1500);

    private final Set<RunKey> runs = new LinkedHashSet<>();
    private final Set<RunKey> inSlots = new HashSet<>();
    private Profile profile;
    private int silentTicks;
    private @Nullable Instant heardAt;
    private boolean restarted;

    Member(Profile profile) {
        this.profile = profile;
    }

    Profile profile() {
        return profile;
    }

    List<RunKey> runs() {
        return List.copyOf(runs);
    }

    /** A run that it only stands in for takes no slot. */
    void own(RunKey run, boolean takesSlot) {
        runs.add(run);
        if (takesSlot) {
            inSlots.add(run);
        }
    }

    void disown(RunKey run) {
        runs.remove(run);
        inSlots.remove(run);
    }

    void heard(Profile latest, boolean leaving, Instant now) {
        restarted |= heardAt == null || !latest.bootId().equals(profile.bootId());
        profile = latest;
        heardAt = now;
        silentTicks = leaving ? LEASE_TICKS : 0;
    }

    /** Whether it may have restarted since this was last asked. */
    boolean takeRestart() {
        boolean was = restarted;
        restarted = false;
        return was;
    }

    /** Whether it has no runs, and its heartbeats come on time. */
    boolean isAtRest(Instant now) {
        return runs.isEmpty()
                && heardAt != null
                && Duration.between(heardAt, now).abs().compareTo(LATE) < 0;
    }

    void tick() {
        silentTicks = Math.min(silentTicks + 1, LEASE_TICKS);
    }

    boolean isAlive() {
        return silentTicks < LEASE_TICKS;
    }

    /** A launcher that is only remembered from saved state keeps its runs for a lease, but may be long dead. */
    boolean takesRuns() {
        return heardAt != null && isAlive();
    }

    int freeSlots() {
        return profile.slots() - inSlots.size();
    }

    String providerFor(@Nullable String requested) {
        return requested != null ? requested : profile.providers().getFirst();
    }

    List<Lane> lanes() {
        List<Lane> lanes = new ArrayList<>();
        if (whyNot(null).isEmpty()) {
            lanes.add(Lane.anywhere(profile.pool(), null));
        }
        for (String provider : profile.providers()) {
            if (whyNot(provider).isEmpty()) {
                lanes.add(Lane.anywhere(profile.pool(), provider));
                lanes.add(Lane.reaching(
                        profile.pool(),
                        provider,
                        profile.hostId(),
                        profile.sites().get(provider)));
            }
        }
        return lanes;
    }

    boolean serves(Lane lane) {
        return lanes().contains(lane);
    }

    Optional<String> whyNot(@Nullable String requested) {
        String provider = providerFor(requested);
        if (!profile.providers().contains(provider)) {
            return Optional.of(
                    "`sandbox.provider`: no launcher in pool %s offers %s. Choose from %s, or add it to launcher.providers in the configuration."
                            .formatted(profile.pool(), provider, String.join(", ", profile.providers())));
        }
        return Optional.ofNullable(profile.problems().get(provider))
                .map(problem -> "The %s sandbox does not work on the launcher. %s".formatted(provider, problem));
    }
}
