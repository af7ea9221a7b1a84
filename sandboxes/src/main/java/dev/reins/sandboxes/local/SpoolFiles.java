package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Spool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One job's spool directory, and what its files say about the job. */
record SpoolFiles(Path directory) {
    static final Spool.Lost GONE = new Spool.Lost("The sandbox was removed.");

    private static final Spool.Exited STOPPED_BEFORE_START = new Spool.Exited(143, Spool.Cut.NONE);
    private static final Pattern EXIT = Pattern.compile("(\\d{1,3}) (whole|cut|full)\n");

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
        return neverRuns ? Optional.of(STOPPED_BEFORE_START) : Optional.empty();
    }

    /** Like {@link #ending}, but it also notices a dead supervisor, which causes no file event. */
    Optional<Spool.Event> endingOrDeath() throws IOException {
        boolean dead = Files.exists(started()) && Libc.isUnlocked(directory.resolve("alive"));
        Optional<Spool.Event> ending = ending();
        if (ending.isEmpty() && dead) {
            return Optional.of(
                    new Spool.Lost(
                            "The job's supervisor left no exit status: it was killed, the host restarted, or the disk is full."));
        }
        return ending;
    }

    private Spool.Event readExit() throws IOException {
        try {
            Matcher exit = EXIT.matcher(new String(Files.readAllBytes(exit()), UTF_8));
            return exit.matches()
                    ? new Spool.Exited(
                            Integer.parseInt(exit.group(1)),
                            switch (exit.group(2)) {
                                case "cut" -> Spool.Cut.AT_BOUND;
                                case "full" -> Spool.Cut.DISK_FULL;
                                default -> Spool.Cut.NONE;
                            })
                    : new Spool.Lost("The job's exit status is damaged, as after a power failure.");
        } catch (NoSuchFileException _) {
            return GONE;
        }
    }
}
