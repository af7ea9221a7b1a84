package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.Port;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Visitor;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A visitor to the sandbox in a {@link Box}. What it starts bears no job's mark, so no job's end takes it along. */
public final class RemoteVisitor implements Visitor {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    /** A box's own deadline comes after the command's, which also ends what the command has started. */
    private static final Duration MARGIN = Duration.ofSeconds(5);

    private static final String ENTER = "cd \"$1\" && shift && umask 022 && exec \"$@\"";
    private static final String PORT = Supervisor.load("remote/port.sh");

    private final Box box;
    private final Facts facts;
    private final boolean frozen;
    private final Network network;

    /** How a provider reaches a box's ports. */
    public interface Network {
        /** Whether others than the sandbox may listen on its loopback. */
        boolean isShared();

        /** @throws SandboxRefusal if the provider keeps this port for itself */
        default void checkOpen(int port) throws SandboxRefusal {}

        /** @param relay a script that joins its stdin and stdout to the port */
        Port reach(int port, String relay, Duration life) throws IOException;
    }

    private RemoteVisitor(Box box, Facts facts, boolean frozen, Network network) {
        this.box = box;
        this.facts = facts;
        this.frozen = frozen;
        this.network = network;
    }

    /** Empty if the box was never prepared under this name. */
    public static Optional<Visitor> of(Box box, String name, Network network) throws IOException {
        String script = Script.of("visit.sh").with("name", name).text(Script.Rise.UNKNOWN);
        var report = new Report(box.run(script, PATIENCE).output());
        if (!report.find("status").equals(Optional.of("0"))) {
            throw new IOException("Cannot look into the sandbox. " + report.complaints());
        }
        return report.has("environment")
                ? Optional.of(new RemoteVisitor(box, Facts.of(report), report.has("frozen"), network))
                : Optional.empty();
    }

    @Override
    public String run(List<String> argv, Duration deadline) throws IOException {
        return box.run(script(argv, deadline), deadline.plus(MARGIN)).output();
    }

    @Override
    public Download read(String path, Duration deadline) throws IOException {
        if (box.streams()) {
            return Download.of(path, box.open(script(Download.command(path, true), deadline), deadline));
        }
        long size = Download.sizeIn(path, lastLine(run(Download.command(path, false), PATIENCE)));
        return new Download(path, size, box.download(path, deadline));
    }

    @Override
    public Visitor.Ports ports() {
        return (number, vouched, life) -> {
            network.checkOpen(number);
            boolean mustOwn = !vouched && network.isShared();
            check(number, lastLine(run(portCommand("try", number, mustOwn), PATIENCE)));
            return network.reach(number, script(portCommand("relay", number, mustOwn), life), life);
        };
    }

    private static void check(int port, String outcome) throws SandboxRefusal {
        switch (outcome) {
            case "open" -> {}
            case "closed" ->
                throw new SandboxRefusal(
                        SandboxRefusal.Kind.UNAVAILABLE,
                        "Nothing listens on port %d of the sandbox's loopback. Start the server there, or wait until it is up."
                                .formatted(port));
            case "foreign" ->
                throw new SandboxRefusal(
                        SandboxRefusal.Kind.UNSUPPORTED,
                        "The sandbox shares the host's network, and what listens on port %d is not a process of its user. Use another port."
                                .formatted(port));
            default ->
                throw new SandboxRefusal(
                        SandboxRefusal.Kind.UNSUPPORTED,
                        "A port is reached with bash, which did not run in the sandbox. Add it to the image.");
        }
    }

    private static List<String> portCommand(String mode, int port, boolean mustOwn) {
        return List.of("bash", "--norc", "-c", PORT, "port", mode, Integer.toString(port), Boolean.toString(mustOwn));
    }

    /** The image's shell may have had its say first. */
    private static String lastLine(String output) {
        return output.lines().reduce("", (_, line) -> line);
    }

    private String script(List<String> argv, Duration deadline) {
        var words = new ArrayList<String>(facts.rise() == Script.Rise.SUDO ? List.of("sudo", "-n") : List.of());
        words.addAll(facts.asUser());
        if (frozen) {
            // A job that is kept from sudo could have a service use it.
            words.addAll(List.of("setpriv", "--no-new-privs"));
        }
        words.addAll(List.of("env", "-i"));
        facts.env(false).forEach((name, value) -> words.add(name + "=" + value));
        words.addAll(List.of("/bin/sh", "-c", ENTER, "visit", facts.workspace()));
        // In the foreground it stays in the process group, which a box ends when its caller leaves.
        words.addAll(
                List.of("timeout", "--foreground", "-s", "KILL", Long.toString(Math.max(1, deadline.toSeconds()))));
        words.addAll(argv);
        return "exec %s 2>/dev/null".formatted(Script.words(words));
    }
}
