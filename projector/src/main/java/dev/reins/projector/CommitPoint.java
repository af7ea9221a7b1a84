package dev.reins.projector;

import java.util.function.Supplier;
import org.apache.kafka.streams.processor.Cancellable;
import org.jspecify.annotations.Nullable;

/**
 * When a Streams thread commits output that someone may be waiting for: at the end of the batch that it last polled. So
 * a lone command is answered at once, and a burst shares one transaction. Streams itself tells no processor where a
 * batch ends.
 */
final class CommitPoint {
    private static final ThreadLocal<CommitPoint> OF_THREAD = ThreadLocal.withInitial(CommitPoint::new);

    private int unprocessed;
    private boolean wanted;
    private @Nullable Reminder reminder;

    private record Reminder(TaskIo task, Cancellable timer) {}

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

    /** Sets a reminder, unless there is one. The next commit that is asked for cancels it. */
    void remind(TaskIo task, Supplier<Cancellable> timer) {
        if (reminder == null) {
            reminder = new Reminder(task, timer.get());
        }
    }

    /** A closed task's reminder would never ring, and would keep the others from setting one. */
    void closed(TaskIo task) {
        if (reminder != null && reminder.task().equals(task)) {
            cancelReminder();
        }
    }

    /** Returns whether to commit now. */
    boolean processedOne() {
        unprocessed = Math.max(0, unprocessed - 1);
        return take();
    }

    private boolean take() {
        boolean due = wanted && unprocessed == 0;
        wanted &= !due;
        if (due) {
            cancelReminder();
        }
        return due;
    }

    private void cancelReminder() {
        if (reminder != null) {
            reminder.timer().cancel();
            reminder = null;
        }
    }
}
