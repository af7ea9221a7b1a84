package dev.reins.cli.doctor;

import dev.reins.cli.server.Config;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.ModelProbe;
import dev.reins.launcher.ModelSettings;
import dev.reins.launcher.secrets.ModelKey;
import dev.reins.sandboxes.EgressFilter;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a provider that filters connections lets through the hosts of the models that can be used. */
record EgressChecks(List<SandboxProvider> providers, Config config, Map<String, String> environment) {
    List<Check> all() {
        return providers.stream()
                .flatMap(provider -> provider
                        .egressFilter()
                        .map(filter -> Check.optional("network " + provider.name(), () -> reach(provider, filter)))
                        .stream())
                .toList();
    }

    private Finding reach(SandboxProvider provider, EgressFilter filter) throws IOException, InterruptedException {
        List<URI> models = Harnesses.all().stream()
                .flatMap(harness -> baseUrl(harness).stream())
                .distinct()
                .map(URI::create)
                .toList();
        if (models.isEmpty()) {
            return Finding.ok("No model has a key or a baseUrl, so none was tried.");
        } else if (provider.probe().isPresent()) {
            return Finding.warning("Not tried. Mend the %s sandbox first.".formatted(provider.name()));
        }
        return Trial.on(provider, sandbox -> {
            List<String> messages = new ArrayList<>();
            boolean fine = true;
            for (URI model : models) {
                ModelProbe.Result result =
                        new ModelProbe(sandbox, filter, model, Map.of()).ask("reach-" + messages.size());
                messages.add(result.message().replace(filter.advice(), "").strip());
                fine &= result.reach() == ModelProbe.Reach.ANSWERS;
            }
            String all = String.join(" ", messages);
            return fine ? Finding.ok(all) : Finding.warning(all + " " + filter.advice());
        });
    }

    private Optional<String> baseUrl(Harness harness) {
        try {
            ModelKey.find(harness, config.models(), config.vault(environment));
        } catch (Refusal noKey) {
            return Optional.empty();
        }
        return harness.vendor()
                .map(vendor -> Optional.ofNullable(config.models().get(harness.name()))
                        .map(ModelSettings::baseUrl)
                        .orElse(vendor.baseUrl()));
    }
}
