package dev.reins.sandboxes.daytona;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sandbox's network settings, under Daytona's names for them. */
public record Firewall(boolean networkBlockAll, Set<String> networkAllowList, Set<String> domainAllowList) {
    static final int MAX_HOSTS = 10;
    public static final Firewall OPEN = new Firewall(false, Set.of(), Set.of());

    /** @param allowed null for all */
    static Firewall allowing(@Nullable List<Destination> allowed) throws SandboxRefusal {
        if (allowed == null) {
            return OPEN;
        }
        Set<String> networks = new TreeSet<>();
        Set<String> domains = new TreeSet<>();
        for (Destination destination : allowed) {
            if (destination.address().isPresent()) {
                networks.add(destination.host() + "/32");
            } else {
                domains.add(destination.host());
            }
        }
        if (networks.stream().anyMatch(it -> !domains.isEmpty() || it.contains(":"))) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED,
                    "On Daytona, the model's baseUrl and sandbox.network.allow must have only names or only IPv4 addresses. Use names in both.");
        }
        return new Firewall(allowed.isEmpty(), networks, domains);
    }

    static Firewall of(JsonNode sandbox) {
        return new Firewall(
                sandbox.path("networkBlockAll").asBoolean(),
                entries(sandbox.path("networkAllowList")),
                entries(sandbox.path("domainAllowList")));
    }

    private static Set<String> entries(JsonNode list) {
        return Stream.of(list.asText("").split(","))
                .map(String::strip)
                .filter(it -> !it.isEmpty())
                .collect(Collectors.toSet());
    }

    /** Only the one field that is in use, since a false {@code networkBlockAll} clears the lists. */
    Map<String, Object> fields() {
        if (!domainAllowList.isEmpty()) {
            return Map.of("domainAllowList", String.join(",", domainAllowList));
        }
        return networkAllowList.isEmpty()
                ? Map.of("networkBlockAll", networkBlockAll)
                : Map.of("networkAllowList", String.join(",", networkAllowList));
    }

    /** A create takes settings that the organisation's tier then overrides. Only an update is refused there. */
    void impose(DaytonaClient client, SandboxInfo sandbox) throws IOException {
        if (equals(OPEN) && sandbox.firewall().equals(OPEN)) {
            return;
        }
        try {
            if (!equals(OPEN)
                    && !sandbox.firewall().equals(OPEN)
                    && !sandbox.firewall().fields().keySet().equals(fields().keySet())) {
                // An earlier turn used another field, which would stay.
                client.setFirewall(sandbox.id(), OPEN);
            }
            client.setFirewall(sandbox.id(), this);
        } catch (DaytonaException e) {
            throw e.status() == 400 ? notEnforced(e.said()) : e;
        }
        if (client.sandbox(sandbox.id())
                .filter(it -> it.firewall().equals(this))
                .isEmpty()) {
            throw notEnforced("the sandbox has other settings than it was given");
        }
    }

    private static SandboxRefusal notEnforced(String why) {
        return new SandboxRefusal(
                SandboxRefusal.Kind.UNSUPPORTED,
                "Daytona does not enforce this run's sandbox.network (%s). It does on billing tiers 3 and up: raise the organisation's tier, or use the local provider."
                        .formatted(why));
    }
}
