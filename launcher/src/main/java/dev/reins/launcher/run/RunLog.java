package dev.reins.launcher.run;

import dev.reins.journal.Appender;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.StatusChange;
import java.util.concurrent.atomic.AtomicInteger;

/** An owner's view of its run's journal: what it writes, it also folds into the {@link Progress}. */
final class RunLog {
    private final Appender appender;
    private final Progress progress;
    private final Fence fence;

    RunLog(Appender appender, Progress progress, Fence fence) {
        this.appender = appender;
        this.progress = progress;
        this.fence = fence;
    }

    Progress progress() {
        return progress;
    }

    /** A piece of the current job's output, after which that channel is read from {@code offsetAfter}. */
    void output(String kind, Spool.Channel channel, byte[] piece, boolean more, long offsetAfter) {
        boolean stdout = channel == Spool.Channel.STDOUT;
        progress.apply(appender.append(
                kind,
                piece,
                more,
                false,
                stdout ? offsetAfter : progress.stdoutOffset(),
                stdout ? progress.stderrOffset() : offsetAfter));
    }

    void status(StatusChange change) {
        append(Entry.STATUS, Json.bytes(change), false, change.status().isFinal());
    }

    void ruling(Ruling ruling) {
        append(Entry.APPROVAL, Json.bytes(ruling), false, false);
    }

    /** A line for the agent, with its newline, leaving out the pieces that an earlier owner journaled. */
    void input(byte[] line, Masker masker, int piecesDone) {
        var pieces = new AtomicInteger();
        new LineSplitter(0, masker, (piece, more, _) -> {
                    if (pieces.incrementAndGet() > piecesDone) {
                        append(Entry.STDIN, piece, more, false);
                    }
                })
                .feed(line);
    }

    void note(Note note) {
        append(Entry.CONTROL, Json.bytes(note), false, false);
    }

    private void append(String kind, byte[] data, boolean more, boolean last) {
        progress.apply(appender.append(kind, data, more, last, progress.stdoutOffset(), progress.stderrOffset()));
    }

    /** Journal first, then act: returns only if all that was written is stored and accepted. */
    void confirm() {
        appender.flush();
        if (!fence.stillOwner()) {
            throw new Deposed();
        }
    }

    /** Throws if an earlier send has failed. */
    void check() {
        appender.check();
    }
}
