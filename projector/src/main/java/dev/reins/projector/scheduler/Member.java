package dev.reins.projector.scheduler;

import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunKey;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A launcher as the scheduler sees it: its lease and its runs. */
final class Member {
    static final int LEASE_TICKS = 4;
    /** How long the runs of a silent launcher wait for one that can reach their sandboxes. */
    static final int RETURN_TICKS = 600;

    private final Set<RunKey> runs = new LinkedHashSet<>();
    private Profile profile;
    private int silentTicks;
    private boolean heardFrom;

    Member(Profile profile) {
        this.profile = profile;
    }

    Profile profile() {
        return profile;
    }

    Set<RunKey> runs() {
        return runs;
    }

    void heard(Profile latest, boolean leaving) {
        profile = latest;
        heardFrom = true;
        silentTicks = leaving ? LEASE_TICKS : 0;
    }

    void tick() {
        silentTicks = Math.min(silentTicks + 1, RETURN_TICKS);
    }

    boolean isAlive() {
        return silentTicks < LEASE_TICKS;
    }

    /** A launcher that is only remembered from saved state keeps its runs for a lease, but may be long dead. */
    boolean takesRuns() {
        return heardFrom && isAlive();
    }

    boolean isGivenUp() {
        return silentTicks >= RETURN_TICKS;
    }

    int freeSlots() {
        return profile.slots() - runs.size();
    }

    String providerFor(@Nullable String requested) {
        return requested != null ? requested : profile.providers().getFirst();
    }

    boolean offers(@Nullable String requested) {
        return whyNot(requested).isEmpty();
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
