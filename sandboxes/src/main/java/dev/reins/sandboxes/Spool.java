package dev.reins.sandboxes;

import java.io.IOException;
import java.time.Duration;

/** A reader of one job's output. It reads only when asked, so a slow caller costs no memory and loses nothing. */
public interface Spool extends AutoCloseable {
    /** The most bytes in one {@link Output}. */
    int MAX_OUTPUT_BYTES = 256 * 1024;

    /** The most bytes in one {@link Question}. */
    int MAX_QUESTION_BYTES = 3 * 1024 * 1024;

    /** What comes next, waiting at most {@code patience} for it. Neither stream starves the other. */
    Event next(Duration patience) throws IOException, InterruptedException;

    /** From any thread: makes the current or next {@link #next} return without waiting. */
    void wake();

    @Override
    void close();

    enum Channel {
        STDOUT,
        STDERR
    }

    sealed interface Event {}

    /** The next bytes of a stream, cut anywhere. */
    record Output(Channel channel, byte[] bytes) implements Event {}

    /** Something that the job asked at its desk. Each follower gets, once, every question that has no answer yet,
     * after the stdout that reached the spool before it. */
    record Question(String id, byte[] body) implements Event {}

    /** All output so far has been read, and the job has not ended. */
    record Quiet() implements Event {}

    /**
     * The job's processes are all gone and all its output has been read.
     *
     * @param status the exit status; 128 plus the number of a signal that ended it
     * @param cut why output was dropped, if any was
     * @param outOfMemory whether it was killed because the sandbox's memory ran out
     */
    record Exited(int status, Cut cut, boolean outOfMemory) implements Event {
        public Exited(int status, Cut cut) {
            this(status, cut, false);
        }
    }

    enum Cut {
        NONE,
        AT_BOUND,
        DISK_FULL
    }

    /** All output has been read, and the supervisor or the sandbox is gone with no exit status. */
    record Lost(String cause) implements Event {}
}
