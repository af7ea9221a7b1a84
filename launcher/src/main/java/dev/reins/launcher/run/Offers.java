package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.ModelSettings;
import dev.reins.sandboxes.Abilities;
import dev.reins.sandboxes.NetworkControl;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.schemas.NetworkOffer;
import dev.reins.schemas.Offer;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a provider can honour, in the terms of a request. */
public final class Offers {
    private Offers() {}

    public static Offer of(SandboxProvider provider, Map<String, ModelSettings> models) {
        return of(provider, models, mayReachHost(provider));
    }

    private static Offer of(SandboxProvider provider, Map<String, ModelSettings> models, boolean reachesHost) {
        List<Harness> metered = Harnesses.all().stream()
                .filter(harness -> reachesHost
                        && harness.vendor().isPresent()
                        && ModelSettings.of(harness, models).usesKeyHolder())
                .toList();
        Abilities abilities = provider.abilities();
        NetworkControl network = abilities.network();
        return new Offer(
                provider.isolates(),
                abilities.images(),
                abilities.namedSnapshots(),
                abilities.root(),
                reachesHost,
                abilities.readOnlyWorkspace(),
                metered.stream().map(Harness::name).toList(),
                metered.stream()
                        .filter(harness -> ModelSettings.of(harness, models).prices() != null)
                        .map(Harness::name)
                        .toList(),
                network == null ? null : new NetworkOffer(network.missingProgram(), network.firewallHosts()));
    }

    /** The scheduler has checked this too, unless the run was queued before any launcher came. */
    static void check(SandboxProvider provider, Map<String, ModelSettings> models, RunRequest request) {
        // Finding the route may take calls, so only a run that needs it asks.
        boolean needsHost = RunRequest.SCRIPTED_MODEL.equals(request.model())
                || request.limits().capsSpending();
        Optional<Offer.Lack> lack =
                of(provider, models, needsHost && mayReachHost(provider)).lack(request);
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
            return !(e instanceof SandboxRefusal refusal && refusal.kind() == SandboxRefusal.Kind.UNSUPPORTED);
        }
    }
}
