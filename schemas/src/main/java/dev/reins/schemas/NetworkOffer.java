package dev.reins.schemas;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a provider enforces {@code sandbox.network.allow}.
 *
 * @param missingProgram what must be installed on the launcher's host before it can
 * @param firewallHosts if it has one firewall for a whole sandbox, how many names or IPv4 addresses that takes
 */
public record NetworkOffer(
        @Nullable String missingProgram, @Nullable Integer firewallHosts) {
    Optional<Offer.Lack> lack(NetworkNeeds needs) {
        if (missingProgram != null) {
            return lack(
                    "needs %s for that".formatted(missingProgram),
                    "Install %s on the launcher's host".formatted(missingProgram));
        }
        return firewallHosts == null ? Optional.empty() : lackOfFirewall(needs, firewallHosts - 1);
    }

    /** @param room what is left beside the model */
    private static Optional<Offer.Lack> lackOfFirewall(NetworkNeeds needs, int room) {
        List<HostPattern> hosts = needs.listed();
        if (hosts.stream().anyMatch(it -> it.host().contains(":"))) {
            return lack("cannot allow an IPv6 address", "Use the host's name");
        } else if (needs.namesPorts()) {
            return lack("cannot allow only one port of a host", "Leave the ports out");
        } else if (hosts.stream().map(HostPattern::isAddress).distinct().count() > 1) {
            return lack("takes either names or addresses", "Use only names, for MCP servers too");
        } else if (hosts.stream().map(HostPattern::host).distinct().count() > room) {
            return lack("takes %d hosts beside the model's, MCP servers included".formatted(room), "Shorten the list");
        }
        return needs.repositories().stream()
                .map(HostPattern::host)
                .filter(repository -> hosts.stream().noneMatch(it -> it.covers(repository)))
                .findFirst()
                .flatMap(host -> lack(
                        "cannot let a clone reach %s and keep the agent from it".formatted(host),
                        "Add it to the list"));
    }

    private static Optional<Offer.Lack> lack(String cause, String remedy) {
        return Optional.of(new Offer.Lack(NetworkNeeds.FIELD, cause, remedy));
    }
}
