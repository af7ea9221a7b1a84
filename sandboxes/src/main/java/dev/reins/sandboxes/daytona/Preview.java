package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.Port;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.remote.RemoteVisitor;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A sandbox's port, through signed preview URLs. Each lives only briefly, since the server behind it is told its host. */
final class Preview implements Port {
    private static final Duration LIFE = Duration.ofMinutes(2);
    private static final Duration USE = LIFE.dividedBy(2);
    private static final Pattern OWN_NAMES = Pattern.compile("(?i)(x-)?daytona-.*");
    /** Without the second, Daytona lets every web page read the answers. */
    private static final Map<String, String> HEADERS =
            Map.of("X-Daytona-Skip-Preview-Warning", "true", "X-Daytona-Disable-CORS", "true");
    /** Its toolbox, terminal and recordings. */
    private static final Set<Integer> RESERVED = Set.of(2280, 22_222, 33_333);

    private final DaytonaClient client;
    private final String id;
    private final int port;
    private @Nullable Proxied route;
    private long signedNanos;

    private Preview(DaytonaClient client, String id, int port) {
        this.client = client;
        this.id = id;
        this.port = port;
    }

    @Override
    public synchronized Port.Route route() throws IOException {
        long now = System.nanoTime();
        if (route == null || now - signedNanos > USE.toNanos()) {
            route = new Proxied(Refusals.explaining(() -> client.signedPreview(id, port, LIFE)), HEADERS, OWN_NAMES);
            signedNanos = now;
        }
        return route;
    }

    @Override
    public void close() {}

    record Network(DaytonaClient client, String id) implements RemoteVisitor.Network {
        @Override
        public boolean isShared() {
            return false;
        }

        @Override
        public void checkOpen(int port) throws SandboxRefusal {
            if (RESERVED.contains(port)) {
                throw Refusals.invalid("Daytona keeps port %d for itself. Use another.".formatted(port));
            }
        }

        @Override
        public Port reach(int port, String relay, Duration life) {
            return new Preview(client, id, port);
        }
    }
}
