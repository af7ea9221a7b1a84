package dev.reins.sandboxes;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** A server on a sandbox's loopback, within reach of this process until it is closed. */
public interface Port extends AutoCloseable {
    /** Where to send the next request. It may block. */
    Route route() throws IOException;

    @Override
    void close();

    sealed interface Route {}

    /** A Unix socket of this user's alone, each connection to which is joined to the port. */
    record Direct(Path socket) implements Route {}

    /**
     * The provider's own HTTP proxy.
     *
     * @param origin a secret, as it lets anyone in
     * @param headers what each request needs
     * @param ownNames those of the proxy's headers and cookies, which a viewer may neither send nor see
     */
    record Proxied(URI origin, Map<String, String> headers, Pattern ownNames) implements Route {
        @Override
        public String toString() {
            return "Proxied";
        }
    }
}
