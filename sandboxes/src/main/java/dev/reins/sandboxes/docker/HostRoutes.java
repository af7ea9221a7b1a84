package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Decides how a container reaches a server beside the launcher. */
final class HostRoutes {
    /** An engine in a virtual machine forwards this name to the loopback of the machine outside. */
    private static final HostRoute OUT_OF_VM = new HostRoute("127.0.0.1", "host.docker.internal");

    private HostRoutes() {}

    static HostRoute find(Engine engine, String network) throws IOException {
        if (network.equals("none")) {
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.UNSUPPORTED, "Sandboxes have no network. Set providers.docker.network to one.");
        } else if (!System.getProperty("os.name").equals("Linux") || (isDesktop(engine) && !isInContainer())) {
            return OUT_OF_VM;
        } else if (network.equals("host")) {
            return HostRoute.LOOPBACK;
        }
        // The refusal may pass: Podman makes a bridge only once a container joins it.
        return onNetwork(
                        engine.get("/networks/" + Engine.encode(network)).json("describe the network " + network),
                        NetworkInterface.networkInterfaces()
                                .flatMap(NetworkInterface::inetAddresses)
                                .toList())
                .orElseThrow(() -> new SandboxRefusal(
                        SandboxRefusal.Kind.UNAVAILABLE,
                        "The launcher has no address on the container network %s, so sandboxes cannot reach its key holder or scripted model. Set providers.docker.network to host, or to a network that the launcher is on."
                                .formatted(network)));
    }

    /** Such a launcher is inside the virtual machine too, and has an address on its networks. */
    private static boolean isInContainer() {
        return Files.exists(Path.of("/.dockerenv"));
    }

    private static boolean isDesktop(Engine engine) throws IOException {
        return engine.version().at("/Platform/Name").asText().contains("Docker Desktop");
    }

    /** This machine's address on the network: the bridge's gateway or, for a launcher in a container, its own. */
    static Optional<HostRoute> onNetwork(JsonNode network, List<InetAddress> own) {
        List<String> subnets = network.at("/IPAM/Config").findValuesAsText("Subnet");
        return own.stream()
                .filter(address -> subnets.stream().anyMatch(subnet -> contains(subnet, address)))
                .map(InetAddress::getHostAddress)
                .findFirst()
                .map(address -> new HostRoute(address, address));
    }

    private static boolean contains(String subnet, InetAddress address) {
        String[] parts = subnet.split("/");
        if (!(address instanceof Inet4Address) || !subnet.matches("[\\d.]+/\\d+")) {
            return false;
        }
        int differing = bits(address) ^ bits(InetAddress.ofLiteral(parts[0]));
        return Integer.numberOfLeadingZeros(differing) >= Integer.parseInt(parts[1]);
    }

    private static int bits(InetAddress address) {
        return ByteBuffer.wrap(address.getAddress()).getInt();
    }
}
