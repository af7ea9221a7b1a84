package dev.reins.sandboxes.proxy;

import dev.reins.sandboxes.Destination;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides where the proxy connects to. A name is judged before it is looked up, as a lookup alone can carry data out. */
record Rules(List<Destination> allowed) {
    /** IANA's ranges that are not globally reachable, with multicast, and IPv6 that wraps IPv4. */
    private static final List<Range> NOT_PUBLIC =
            Stream.of("""
                    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
                    192.168.0.0/16 198.18.0.0/15 224.0.0.0/3 ::/3 2001::/32 2002::/16 4000::/2 8000::/1
                    """.split("\\s+")).map(Range::parse).toList();

    private record Range(InetAddress first, int bits) {
        static Range parse(String cidr) {
            int slash = cidr.indexOf('/');
            return new Range(
                    InetAddress.ofLiteral(cidr.substring(0, slash)), Integer.parseInt(cidr.substring(slash + 1)));
        }

        boolean holds(InetAddress address) {
            byte[] bytes = address.getAddress();
            return bytes.length == first.getAddress().length
                    && new BigInteger(1, bytes)
                                    .xor(new BigInteger(1, first.getAddress()))
                                    .bitLength()
                            <= bytes.length * Byte.SIZE - bits;
        }
    }

    boolean lists(String host, int port) {
        return matching(host, port).findAny().isPresent();
    }

    /**
     * Whether a host that is listed may be reached at an address that it was found to have.
     *
     * @param own whether the address is one of this machine's
     */
    boolean permits(String host, int port, InetAddress address, boolean own) {
        return (!own && NOT_PUBLIC.stream().noneMatch(range -> range.holds(address)))
                || lists(address.getHostAddress(), port)
                || matching(host, port)
                        .anyMatch(it -> it.trusted() || (it.host().equals("localhost") && address.isLoopbackAddress()));
    }

    private Stream<Destination> matching(String host, int port) {
        var wanted = new Destination(host.toLowerCase(Locale.ROOT).replaceFirst("\\.$", ""), port, false);
        Optional<InetAddress> address = wanted.address();
        return allowed.stream()
                .filter(it -> it.port() == null || it.port() == port)
                .filter(it -> address.isPresent()
                        ? address.equals(it.address())
                        : it.host().startsWith("*.")
                                ? wanted.host().endsWith(it.host().substring(1))
                                : wanted.host().equals(it.host()));
    }
}
