package dev.reins.cli.server;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Chooses ports that a restart can have again. */
final class Ports {
    static final int DEFAULT_GATEWAY = 7420;

    /** Below the range from which outgoing connections take theirs. */
    private static final int FIRST = 20_000;

    private static final int LAST = 32_000;
    private static final int TRIES = 200;

    private final Set<Integer> chosen = new HashSet<>();

    int exactly(int port) {
        if (!take(port)) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "Port %d is in use or not allowed. Choose another with --port; 0 picks a free one."
                            .formatted(port));
        }
        return port;
    }

    /** The wanted port if it is not 0 and is free; otherwise any. */
    int preferably(int wanted) {
        return IntStream.concat(
                        IntStream.of(wanted), ThreadLocalRandom.current().ints(TRIES, FIRST, LAST))
                .filter(port -> port != 0 && take(port))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "No port on the loopback interface could be opened. Check that it is up."));
    }

    private boolean take(int port) {
        try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return chosen.add(port);
        } catch (IOException taken) {
            return false;
        }
    }
}
