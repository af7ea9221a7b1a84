package dev.reins.sandboxes.proxy;

import dev.reins.sandboxes.Destination;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.URISyntaxException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * The way out of one job's empty network: an HTTP proxy on a Unix socket. It is a process under the job's supervisor, so
 * it needs no launcher and ends with the job. It uses only the JDK, to start quickly.
 */
public final class FilteringProxy {
    /** In its working directory. The job is shown this one, with the socket in it. */
    public static final String SHOWN = "network";

    /** In its working directory: a line for each host that was refused. */
    public static final String BLOCKED = "blocked";

    private static final int MAX_BLOCKED = 10;
    private static final int MAX_CONNECTIONS = 512;
    private static final List<String> SMALL_JVM = List.of(
            "-Xms4m",
            "-Xmx128m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",
            "-Xlog:disable");

    private final Set<String> blocked = new HashSet<>();

    private FilteringProxy() {}

    /** Its first line of output is "ready", or says what failed. */
    public static List<String> command(List<Destination> allowed) throws IOException {
        var argv = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        argv.addAll(SMALL_JVM);
        argv.addAll(List.of("-cp", ownCode().toString(), FilteringProxy.class.getName()));
        allowed.forEach(it -> argv.add("%s,%s,%s".formatted(it.host(), Objects.toString(it.port(), ""), it.trusted())));
        return argv;
    }

    private static Destination destination(String argument) {
        String[] parts = argument.split(",", -1);
        return new Destination(
                parts[0], parts[1].isEmpty() ? null : Integer.valueOf(parts[1]), Boolean.parseBoolean(parts[2]));
    }

    private static Path ownCode() throws IOException {
        try {
            return Path.of(FilteringProxy.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    static void main(String[] arguments) throws IOException, InterruptedException {
        new FilteringProxy()
                .serve(new Rules(
                        Stream.of(arguments).map(FilteringProxy::destination).toList()));
    }

    private void serve(Rules rules) throws IOException, InterruptedException {
        // Relative, as a socket's path may have only 107 bytes.
        Path socket = Path.of(SHOWN, "proxy");
        var room = new Semaphore(MAX_CONNECTIONS);
        try (var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket), MAX_CONNECTIONS);
            // The job may run under another uid. Nobody else can enter the sandbox's directory.
            Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
            Files.setPosixFilePermissions(Path.of(SHOWN), PosixFilePermissions.fromString("rwxr-xr-x"));
            System.out.println("ready");
            while (true) {
                room.acquire();
                var passage = new Passage(listener.accept(), rules, this::note);
                Thread.startVirtualThread(() -> {
                    try {
                        passage.serve();
                    } finally {
                        room.release();
                    }
                });
            }
        }
    }

    private synchronized void note(String what) {
        if (blocked.size() < MAX_BLOCKED && blocked.add(what)) {
            try {
                Files.writeString(Path.of(BLOCKED), what + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            } catch (IOException _) {
                // On a full disk, the job is still refused and told why.
            }
        }
    }
}
