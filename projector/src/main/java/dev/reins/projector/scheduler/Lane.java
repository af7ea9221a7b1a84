package dev.reins.projector.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * The runs that the same launchers can take.
 *
 * @param provider null for the launcher's default
 * @param hostId set for a sandbox that only launchers on this host reach
 * @param site set for a sandbox that launchers on any host reach
 */
record Lane(
        String pool,
        @Nullable String provider,
        @Nullable String hostId,
        @Nullable String site) {
    /** For a run that has no sandbox yet. */
    static Lane anywhere(String pool, @Nullable String provider) {
        return new Lane(pool, provider, null, null);
    }

    /** For a sandbox that a launcher on this host made, at this site if its provider has one. */
    static Lane reaching(String pool, String provider, String hostId, @Nullable String site) {
        return new Lane(pool, provider, site == null ? hostId : null, site);
    }
}
