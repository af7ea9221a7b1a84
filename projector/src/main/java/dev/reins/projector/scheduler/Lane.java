package dev.reins.projector.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * The runs that the same launchers can take.
 *
 * @param provider null for the launcher's default
 * @param hostId set for a thread whose sandbox is there
 */
record Lane(
        String pool, @Nullable String provider, @Nullable String hostId) {}
