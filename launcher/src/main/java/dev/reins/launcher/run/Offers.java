package dev.reins.launcher.run;

import dev.reins.harnesses.Harnesses;
import dev.reins.sandboxes.Abilities;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Offer;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What a provider can honour, in the terms of a request. */
public final class Offers {
    private Offers() {}

    public static Offer of(SandboxProvider provider) {
        return of(provider, mayReachHost(provider));
    }

    private static Offer of(SandboxProvider provider, boolean reachesHost) {
        Abilities abilities = provider.abilities();
        return new Offer(
                provider.isolates(),
                abilities.images(),
                abilities.namedSnapshots(),
                abilities.root(),
                reachesHost,
                abilities.readOnlyWorkspace());
    }

    /** The scheduler has checked this too, unless the run was queued before any launcher came. */
    static void check(SandboxProvider provider, RunRequest request) {
        // Finding the route may take calls, so only a run that needs it asks.
        boolean scripted = RunRequest.SCRIPTED_MODEL.equals(request.model());
        Optional<Offer.Lack> lack =
                of(provider, scripted && mayReachHost(provider)).lack(request);
        if (lack.isPresent()) {
            throw lack.get().refusal(provider.name(), List.of());
        } else if (!provider.isolates()) {
            Harnesses.checkUnisolated(request);
        }
    }

    /** A provider that cannot tell now is asked again by each run that needs the route. */
    private static boolean mayReachHost(SandboxProvider provider) {
        try {
            return provider.hostRoute().isPresent();
        } catch (IOException e) {
            return true;
        }
    }
}
