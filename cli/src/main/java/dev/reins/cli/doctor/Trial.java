package dev.reins.cli.doctor;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import java.io.IOException;
import java.util.UUID;

/** A check that needs a sandbox. */
@FunctionalInterface
interface Trial {
    Finding in(Sandbox sandbox) throws IOException, InterruptedException;

    /** Under a name of its own, since two doctors may share an engine or an account. */
    static Finding on(SandboxProvider provider, Trial trial) throws IOException, InterruptedException {
        String place = provider.placeFor("reins-doctor-" + UUID.randomUUID());
        try {
            return trial.in(provider.create(place, FencingToken.FIRST));
        } finally {
            // The doctor's deadline interrupts, and the sandbox must go all the same.
            Thread.interrupted();
            provider.destroy(place);
        }
    }
}
