package dev.reins.sandboxes;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a provider sees of a kept sandbox, and what follows from that.
 *
 * @param identified whether its labels say that it is the sandbox of its place
 * @param base null if that is not recorded
 * @param wantedBase null if its spec names one, which it then keeps
 * @param labelled what it was made with; where no label says, as it actually is
 */
public record Inspection(
        boolean identified, @Nullable String base, @Nullable String wantedBase, Makeup actual, Makeup labelled) {
    /**
     * @param source what it was started from, which may be a warm snapshot
     * @param mount where its store is, in the provider's words
     */
    public record Makeup(String source, String mount) {
        public static final String NO_MOUNT = "no store";
    }

    /** Each reason is a clause about the sandbox. */
    public sealed interface Verdict {}

    public record Current() implements Verdict {}

    public record Stale(String reason) implements Verdict {}

    public record Doubtful(String reason) implements Verdict {}

    /** Bases are only ever equal or not, so a rollback is a promotion like any other. */
    public Verdict verdict() {
        if (!identified) {
            return new Doubtful("its labels are not those that Reins gave it");
        } else if (!actual.source().equals(labelled.source())) {
            return new Doubtful(
                    "it started from %s, but its labels say %s".formatted(actual.source(), labelled.source()));
        } else if (!actual.mount().equals(labelled.mount())) {
            return new Doubtful("it mounts %s, but its labels say %s".formatted(actual.mount(), labelled.mount()));
        } else if (wantedBase == null || wantedBase.equals(base)) {
            return new Current();
        }
        return new Stale("it began from %s, and the configuration names %s"
                .formatted(base == null ? "a warm snapshot of an unrecorded base" : base, wantedBase));
    }

    /** Why a new sandbox could not safely take its place. */
    public Optional<String> obstacleIn(Upkeep.Surroundings surroundings) {
        if (!surroundings.twins().isEmpty()) {
            return Optional.of("its labels are also on " + String.join(", ", surroundings.twins()));
        } else if (surroundings.storeFault() != null) {
            return Optional.of(surroundings.storeFault());
        } else if (!actual.mount().equals(surroundings.mount())) {
            return Optional.of(
                    "it mounts %s, but a new one would mount %s".formatted(actual.mount(), surroundings.mount()));
        }
        return Optional.empty();
    }
}
