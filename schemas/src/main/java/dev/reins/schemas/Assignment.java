package dev.reins.schemas;

/**
 * A value of the assignments topic: who owns a run, and what is wanted of it. A tombstone follows once the owner has
 * reported the run finished.
 *
 * @param bootId the owning launcher's present life
 */
public record Assignment(String bootId, long epoch, String provider, RunRequest request, boolean cancelled) {
    public static Assignment first(String bootId, String provider, RunRequest request) {
        return new Assignment(bootId, 1, provider, request, false);
    }

    public Assignment nextEpoch(String ownerBootId) {
        return new Assignment(ownerBootId, epoch + 1, provider, request, cancelled);
    }

    public Assignment asCancelled() {
        return new Assignment(bootId, epoch, provider, request, true);
    }
}
