package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * A record of the journal: a numbered entry, or an owner's claim.
 *
 * @param at when the launcher read it, in epoch milliseconds
 * @param data the line without its newline
 * @param more whether it is a piece that no newline followed
 * @param last whether it is the run's final entry
 * @param stdoutOffset with {@code stderrOffset}, how far the current job's spool is journaled after this entry
 */
public record Entry(
        long epoch,
        long seq,
        long at,
        String kind,
        byte[] data,
        boolean more,
        boolean last,
        long stdoutOffset,
        long stderrOffset) {

    public static final int MAX_DATA_BYTES = 128 * 1024;

    public static final String STDOUT = "stdout";
    public static final String STDERR = "stderr";
    /** What Reins said to an agent that converses. */
    public static final String STDIN = "stdin";

    /** A {@link Ruling}. */
    public static final String APPROVAL = "approval";

    public static final String PATCH = "patch";
    public static final String SETUP = "setup";
    public static final String STATUS = "status";
    /** The owner's notes to whoever takes the run over. */
    public static final String CONTROL = "control";

    public static final String CLAIM = "claim";

    public static Entry claim(long epoch, long at) {
        return new Entry(epoch, 0, at, CLAIM, new byte[0], false, false, 0, 0);
    }

    public boolean isClaim() {
        return seq == 0;
    }

    public String text() {
        return new String(data, UTF_8);
    }
}
