package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.proxy.FilteringProxy;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The words around bubblewrap's that give a job with an empty network its proxy, outside, and relays to that, inside. */
record ClosedNetwork(List<Destination> allowed) {
    static final String RELAY = "socat";

    /** Where the job sees the directory of the proxy's socket. */
    static final Path SOCKETS = Path.of("/opt/reins/.network");

    private static final String OUTSIDE = Supervisor.load("proxy.sh");
    private static final String INSIDE = Supervisor.load("relay.sh");

    List<String> outside() throws IOException {
        String proxy = FilteringProxy.command(allowed).stream()
                .map(word -> Supervisor.quote(word, "A host"))
                .collect(Collectors.joining(" "));
        return List.of("/bin/sh", "-c", OUTSIDE, "proxy", proxy);
    }

    List<String> inside() {
        return List.of(
                "/bin/sh",
                "-c",
                INSIDE,
                "relay",
                SOCKETS.resolve("proxy").toString(),
                String.join(" ", loopbackRelays()));
    }

    /** Programs do not ask a proxy for loopback, so each such port of the host's is put on the job's own. */
    private Collection<String> loopbackRelays() {
        Map<String, String> byListener = new LinkedHashMap<>();
        for (Destination destination : allowed) {
            Optional<InetAddress> address = destination.host().equals("localhost")
                    ? Optional.of(InetAddress.ofLiteral("127.0.0.1"))
                    : destination.address().filter(InetAddress::isLoopbackAddress);
            if (address.isPresent() && destination.port() != null) {
                boolean six = address.get() instanceof Inet6Address;
                String listener = (six ? "TCP6-LISTEN:%d,bind=[%s]" : "TCP4-LISTEN:%d,bind=%s")
                        .formatted(destination.port(), address.get().getHostAddress());
                byListener.putIfAbsent(
                        listener,
                        (six ? "%s/[%s]:%d" : "%s/%s:%d").formatted(listener, destination.host(), destination.port()));
            }
        }
        return byListener.values();
    }
}
