package dev.reins.projector;

/**
 * When a Streams thread commits output that someone may be waiting for: at the end of the batch that it last polled. So
 * a lone command is answered at once, and a burst shares one transaction. Streams itself tells no processor where a
 * batch ends.
 */
final class CommitPoint {
    private static final ThreadLocal<CommitPoint> OF_THREAD = ThreadLocal.withInitial(CommitPoint::new);

    private int unprocessed;
    private boolean wanted;

    static CommitPoint ofThisThread() {
        return OF_THREAD.get();
    }

    void polled(int records) {
        unprocessed = records;
    }

    /** Returns whether to commit now. */
    boolean want() {
        wanted = true;
        return take();
    }

    /** Returns whether to commit now. */
    boolean processedOne() {
        unprocessed = Math.max(0, unprocessed - 1);
        return take();
    }

    private boolean take() {
        boolean due = wanted && unprocessed == 0;
        wanted &= !due;
        return due;
    }
}
