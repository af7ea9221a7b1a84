package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a sandbox can reach. For tests the whole outside is this host's loopback, so an allow list admits all or nothing.
 *
 * @param open whether it shares this host's network, or has an empty one
 * @param relayedPorts the loopback ports that lead out of an empty network
 */
record Egress(boolean open, List<Integer> relayedPorts) {
    static final List<String> FIELDS = List.of("networkBlockAll", "networkAllowList", "domainAllowList");
    private static final Pattern CIDR =
            Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})/(\\d|[12]\\d|3[0-2])");
    private static final long LOOPBACK = 0x7f000001L;

    static Egress of(JsonObject sandbox, Settings settings) {
        List<String> networks = entries(sandbox, "networkAllowList");
        List<String> domains = entries(sandbox, "domainAllowList");
        boolean listed = networks.stream().filter(Egress::holdsLoopback).count() > 0 || domains.contains("localhost");
        if (sandbox.getBoolean("networkBlockAll", false)) {
            return new Egress(false, List.of());
        }
        return settings.tierOnePorts
                .map(ports -> new Egress(false, ports))
                .orElse(new Egress(listed || (networks.isEmpty() && domains.isEmpty()), List.of()));
    }

    private static List<String> entries(JsonObject sandbox, String field) {
        List<String> entries = Stream.of(sandbox.getString(field, "").split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
        Refusal.unless(entries.size() <= 10, 400, field + " cannot contain more than 10 entries");
        return entries;
    }

    private static boolean holdsLoopback(String network) {
        Matcher cidr = CIDR.matcher(network);
        Refusal.unless(cidr.matches(), 400, "Invalid network format: \"" + network + "\". Must be IPv4 CIDR notation");
        long address = 0;
        for (int octet = 1; octet <= 4; octet++) {
            address = (address << 8) | Integer.parseInt(cidr.group(octet));
        }
        return (address ^ LOOPBACK) >> (32 - Integer.parseInt(cidr.group(5))) == 0;
    }
}
