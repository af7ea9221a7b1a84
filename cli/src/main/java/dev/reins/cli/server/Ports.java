package dev.reins.cli.server;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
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
    static final String LOOPBACK = "127.0.0.1";

    /** Below the range from which outgoing connections take theirs. */
    private static final int FIRST = 20_000;

    private static final int LAST = 32_000;
    private static final int TRIES = 200;

    private final Set<Integer> chosen = new HashSet<>();

    /** The address of a configured host, which must be this machine's. */
    static InetAddress own(String field, String host) {
        try (var trial = new ServerSocket(0, 1, InetAddress.getByName(host))) {
            return trial.getInetAddress();
        } catch (IOException e) {
            throw Field.invalid(
                    field,
                    "must be a name or address of this machine, with no port, not `%s` (%s)"
                            .formatted(host, e.getMessage()));
        }
    }

    /** The host and port as they stand in a URL. */
    static String authority(String host, int port) {
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
    }

    int exactly(InetAddress address, int port, String remedy) {
        if (!take(address, port)) {
            throw new Refusal(ErrorCode.UNAVAILABLE, "Port %d is in use or not allowed. %s".formatted(port, remedy));
        }
        return port;
    }

    /** The wanted port if it is not 0 and is free; otherwise any. */
    int preferably(InetAddress address, int wanted) {
        return IntStream.concat(
                        IntStream.of(wanted), ThreadLocalRandom.current().ints(TRIES, FIRST, LAST))
                .filter(port -> port != 0 && take(address, port))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "No port on %s could be opened. Check that its interface is up."
                                .formatted(address.getHostAddress())));
    }

    private boolean take(InetAddress address, int port) {
        try (var _ = new ServerSocket(port, 1, address)) {
            return chosen.add(port);
        } catch (IOException taken) {
            return false;
        }
    }
}
