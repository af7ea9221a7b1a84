package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One life of a container, from a start to a stop: the way to run things in it, and its sessions. */
final class Daemon {
    record Output(int status, byte[] bytes) {
        /** Invalid UTF-8 becomes U+FFFD. */
        String text() {
            return new String(bytes, UTF_8);
        }
    }

    final Map<String, Session> sessions = new ConcurrentHashMap<>();
    final String shell;
    final String home;
    final String workDirectory;

    private final World world;
    private final Path socket;
    private final Path proc;
    private final List<Relay> relays = new ArrayList<>();
    private volatile boolean closed;

    Daemon(World world, Path socket, long pid, List<Integer> relayedPorts) throws IOException {
        this.world = world;
        this.socket = socket;
        proc = Path.of("/proc/" + pid);
        String[] facts = shell("""
                        echo "$HOME"; pwd
                        { [ "$1" = true ] && grep -q '/zsh$' /etc/shells && command -v zsh; } || command -v bash || command -v sh
                        """, String.valueOf(world.settings.zsh)).text().split("\n");
        home = facts[0];
        workDirectory = facts[1].equals("/") ? home : facts[1];
        shell = facts[2];
        for (int port : relayedPorts) {
            relays.add(new Relay(
                    world,
                    inItsNetwork(() -> Relay.listen(port)),
                    client -> Relay.join(world, client, Relay.connect(port))));
        }
    }

    Guest spawn(String directory, List<String> variables, List<String> arguments) throws IOException {
        return new Guest(socket, proc, directory, variables, arguments);
    }

    /** Starts a script of the double's own in the work directory. */
    Guest script(String script, String... arguments) throws IOException {
        return spawn(
                Objects.requireNonNullElse(workDirectory, ""),
                List.of("LC_ALL=C"),
                Stream.concat(Stream.of("/bin/sh", "-c", script, "sh"), Stream.of(arguments))
                        .toList());
    }

    Output shell(String script, String... arguments) {
        return World.io(() -> feed(InputStream.nullInputStream(), script, arguments));
    }

    /** For a script that prints little before it has read its input. */
    Output feed(InputStream input, String script, String... arguments) throws IOException {
        try (Guest guest = script(script, arguments)) {
            byte[] buffer = new byte[65_536];
            int count = input.read(buffer);
            while (count >= 0 && guest.offer(buffer, count)) {
                count = input.read(buffer);
            }
            guest.endInput();
            byte[] output = guest.output().readAllBytes();
            return new Output(guest.status(), output);
        }
    }

    /** A path in the container, as this host sees it. */
    Path onHost(String path) {
        return Path.of(proc + "/root" + path);
    }

    boolean isClosed() {
        return closed;
    }

    <T> T inItsNetwork(Callable<T> action) {
        // A thread's network cannot be handed back, so this one serves nothing else.
        var task = new FutureTask<T>(() -> {
            Libc.enterNetwork(proc.resolve("ns/net"));
            return action.call();
        });
        Thread.ofPlatform().daemon().start(task);
        return World.io(() -> task.get(30, TimeUnit.SECONDS));
    }

    void close() {
        closed = true;
        relays.forEach(Relay::close);
        sessions.values().forEach(session -> world.background(session::forget));
    }
}
