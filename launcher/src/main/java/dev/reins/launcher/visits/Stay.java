package dev.reins.launcher.visits;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.SandboxProvider;

/**
 * Where a run's owner has put it.
 *
 * @param prepared whether its setup is over, from which a snapshot may be made for other runs
 */
public record Stay(SandboxProvider provider, String place, Masker masker, boolean prepared) {
    public Stay asPrepared() {
        return new Stay(provider, place, masker, true);
    }
}
