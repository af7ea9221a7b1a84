package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.proxy.FilteringProxy;
import dev.reins.sandboxes.supervisor.Endings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One job's spool directory, and what its files say about the job. */
record SpoolFiles(Path directory) {
    static final Spool.Lost GONE = new Spool.Lost("The sandbox was removed.");

    /** Makes the files that followers and the supervisor share. False if the sandbox is gone. */
    boolean prepare() throws IOException {
        try {
            Trees.ensureDirectory(directory);
            Trees.touch(output(Spool.Channel.STDOUT));
            Trees.touch(output(Spool.Channel.STDERR));
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    Path output(Spool.Channel channel) {
        return directory.resolve(channel.name().toLowerCase(Locale.ROOT));
    }

    Path script() {
        return directory.resolve("supervisor.sh");
    }

    Path stdin() {
        return directory.resolve("stdin");
    }

    Path inbox() {
        return directory.resolve("inbox");
    }

    Path questions() {
        return directory.resolve("questions");
    }

    Desk desk() {
        return new Desk(directory.resolve("desk"));
    }

    /** Where a file that the job sees under /etc is kept. */
    Path etcFile(String path) {
        return directory.resolve("etc+" + path.replace('/', '+'));
    }

    Path sockets() {
        return directory.resolve(FilteringProxy.SHOWN);
    }

    Path blocked() {
        return directory.resolve(FilteringProxy.BLOCKED);
    }

    Path started() {
        return directory.resolve("started");
    }

    Path cancel() {
        return directory.resolve("cancel");
    }

    Path exit() {
        return directory.resolve("exit");
    }

    Path stopBell() {
        return started().resolve("stop");
    }

    Path inboxBell() {
        return started().resolve("mail");
    }

    /** What is not needed to tell that the job has had its one start, and how it ended. */
    List<Path> allButMarkers() throws IOException {
        List<Path> markers = List.of(started(), cancel(), exit());
        return Trees.list(directory).stream()
                .filter(file -> !markers.contains(file))
                .toList();
    }

    /** How the job ended, if the files say so. */
    Optional<Spool.Event> ending() throws IOException {
        if (Files.exists(exit())) {
            return Optional.of(readExit());
        }
        // In this order: a supervisor that makes the marker later than this will find the cancel file.
        boolean neverRuns = Files.exists(cancel()) && Files.notExists(started());
        if (Files.notExists(directory)) {
            return Optional.of(GONE);
        }
        return neverRuns ? Optional.of(Endings.STOPPED_BEFORE_START) : Optional.empty();
    }

    /** Like {@link #ending}, but it also notices a dead supervisor, which causes no file event. */
    Optional<Spool.Event> endingOrDeath() throws IOException {
        boolean dead = Files.exists(started()) && Libc.isUnlocked(directory.resolve("alive"));
        Optional<Spool.Event> ending = ending();
        if (ending.isEmpty() && dead) {
            return Optional.of(Endings.NO_STATUS);
        }
        return ending;
    }

    private Spool.Event readExit() throws IOException {
        try {
            return Endings.parse(new String(Files.readAllBytes(exit()), UTF_8));
        } catch (NoSuchFileException _) {
            return GONE;
        }
    }
}
