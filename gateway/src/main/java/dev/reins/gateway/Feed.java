package dev.reins.gateway;

import dev.reins.journal.Cursor;
import dev.reins.schemas.Run;

/** What one viewer makes of a run's entries. Used on the event loop. */
interface Feed {
    /** Small batches are joined up to this size, which with one more full batch still fits a frame. */
    int WRITE_BYTES = 64 * 1024;

    /** The entry after which its cursor starts. */
    long afterSeq();

    /** The entry with which it ends, if that comes before the end of its range. */
    default long untilSeq() {
        return Long.MAX_VALUE;
    }

    /** Does a bounded piece of work, with at most one write. Returns whether more is ready. */
    boolean writeSome(Cursor cursor, Outlet outlet);

    /** The last entry that was asked for has been read. Returns whether that leaves more to write. */
    default boolean conclude(Run run) {
        return false;
    }
}
