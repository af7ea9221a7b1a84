package dev.reins.sandboxes;

import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a job may connect to.
 *
 * @param host a name in lower case, perhaps after {@code *.}, or an IP address without brackets
 * @param port null for any
 * @param trusted whether the name may lead to an address that is not public
 */
public record Destination(String host, @Nullable Integer port, boolean trusted) {
    /** Empty for a name. */
    public Optional<InetAddress> address() {
        try {
            return Optional.of(InetAddress.ofLiteral(host));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
