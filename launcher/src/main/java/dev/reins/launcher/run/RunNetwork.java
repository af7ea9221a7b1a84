package dev.reins.launcher.run;

import static java.util.Objects.requireNonNullElse;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Placement;
import dev.reins.launcher.ModelSettings;
import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.NetworkControl;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.HostPattern;
import dev.reins.schemas.NetworkNeeds;
import dev.reins.schemas.RepositoryUrl;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a run's {@code sandbox.network} lets each of its jobs reach. See docs/network.md. */
final class RunNetwork {
    /** Null if the network is open. */
    private final @Nullable List<Destination> listed;

    private final boolean byJob;

    RunNetwork(RunRequest request, SandboxProvider provider) {
        listed = NetworkNeeds.of(request)
                .map(needs -> needs.listed().stream()
                        .map(it -> new Destination(it.host(), it.port(), false))
                        .toList())
                .orElse(null);
        NetworkControl control = provider.abilities().network();
        byJob = control == null || control.firewallHosts() == null;
    }

    /** The list for a whole sandbox, if there is one and the provider works so. */
    @Nullable
    List<Destination> firewall(Harness harness, Map<String, ModelSettings> models) {
        return listed == null || byJob
                ? null
                : with(
                        listed,
                        harness.vendor()
                                .map(vendor -> requireNonNullElse(
                                        ModelSettings.of(harness, models).baseUrl(), vendor.baseUrl())));
    }

    /** For setup and expect. */
    JobSpec forCommand(JobSpec spec) {
        return restrain(spec, Optional.empty());
    }

    JobSpec forAgent(JobSpec spec, Placement.@Nullable Model model) {
        return restrain(spec, Optional.ofNullable(model).map(Placement.Model::baseUrl));
    }

    /** With the list too, for a repository that redirects. */
    JobSpec forRepository(JobSpec spec, RepositoryUrl.Remote repository) {
        return restrain(spec, Optional.of(repository.url()));
    }

    /** A job that was given nothing gets nothing, since even Reins's own may run what an agent left in git's settings. */
    JobSpec closedByDefault(JobSpec spec) {
        return listed != null && byJob && spec.restraints().network() == null ? spec.reaching(List.of()) : spec;
    }

    static String warning(String step, List<String> blocked) {
        return "The step '%s' was kept from %s. If it needs that, add it to sandbox.network.allow."
                .formatted(step, String.join(", ", blocked));
    }

    private JobSpec restrain(JobSpec spec, Optional<String> trustedUrl) {
        return listed != null && byJob ? spec.reaching(with(listed, trustedUrl)) : spec;
    }

    private static List<Destination> with(List<Destination> listed, Optional<String> trustedUrl) {
        Stream<Destination> trusted = trustedUrl.stream()
                .map(url -> HostPattern.ofUrl("baseUrl", url))
                .map(it -> new Destination(it.host(), it.port(), true));
        return Stream.concat(trusted, listed.stream()).toList();
    }
}
