package dev.reins.schemas;

/**
 * A value of the assignments topic: who owns a run, and what is wanted of it. A tombstone follows once the owner has
 * reported the run finished.
 *
 * @param bootId the owning launcher's present life
 */
public record Assignment(String bootId, long epoch, String provider, RunRequest request, boolean cancelled) {}
