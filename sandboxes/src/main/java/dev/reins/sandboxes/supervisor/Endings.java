package dev.reins.sandboxes.supervisor;

import dev.reins.sandboxes.Spool;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a spool's files can say about the end of its job. */
public final class Endings {
    public static final Spool.Exited STOPPED_BEFORE_START = new Spool.Exited(143, Spool.Cut.NONE);
    public static final Spool.Lost NO_STATUS = new Spool.Lost(
            "The job's supervisor left no exit status: it was killed, the host restarted, or the disk is full.");
    public static final Spool.Lost SHORTENED =
            new Spool.Lost("The job's output is shorter than what was read before, as after a power failure.");

    private static final Pattern EXIT = Pattern.compile("(\\d{1,3}) (whole|cut|full)\n?");

    private Endings() {}

    /** @param text of the file {@code exit} */
    public static Spool.Event parse(String text) {
        Matcher exit = EXIT.matcher(text);
        return exit.matches()
                ? new Spool.Exited(
                        Integer.parseInt(exit.group(1)),
                        switch (exit.group(2)) {
                            case "cut" -> Spool.Cut.AT_BOUND;
                            case "full" -> Spool.Cut.DISK_FULL;
                            default -> Spool.Cut.NONE;
                        })
                : new Spool.Lost("The job's exit status is damaged, as after a power failure.");
    }
}
