package dev.reins.gateway;

import dev.reins.journal.Batch;
import dev.reins.journal.Cursor;
import dev.reins.journal.LiveTail;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import io.vertx.core.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Moves one cursor's entries to one outlet, as fast as the outlet takes them. Lives on the event loop. */
final class Viewer implements AutoCloseable {
    /** Small batches are joined up to this size, which with one more full batch still fits a frame. */
    private static final int WRITE_BYTES = 64 * 1024;

    private final Context context;
    private final RunBoard board;
    private final RunKey run;
    private final long untilSeq;
    private final Outlet outlet;
    private final Cursor cursor;
    private final Runnable stopListening;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Runnable wake = this::wake;
    private boolean closed;

    /** @param untilSeq where to end even if the run has not */
    Viewer(
            Context context,
            RunBoard board,
            LiveTail tail,
            StoredRun state,
            long afterSeq,
            long untilSeq,
            Outlet outlet) {
        this.context = context;
        this.board = board;
        this.run = state.key();
        this.untilSeq = untilSeq;
        this.outlet = outlet;
        cursor = tail.open(run, () -> board.peek(state.key()).orElse(state).index(), afterSeq, wake);
        stopListening = board.listen(run, wake);
        wake();
    }

    private void wake() {
        if (scheduled.compareAndSet(false, true)) {
            context.runOnContext(_ -> {
                scheduled.set(false);
                pump();
            });
        }
    }

    /** One write at a time, so that a long replay takes turns with other viewers. */
    private void pump() {
        if (closed || outlet.isFull(wake)) {
            return;
        }
        try {
            Run state =
                    board.peek(run).orElseThrow(() -> Refusal.noSuchRun(run)).run();
            if (writeSome()) {
                wake();
            } else if (cursor.lastSeq() >= (state.status().isFinal() ? state.lastSeq() : untilSeq)) {
                close();
                outlet.end(state);
            }
        } catch (RuntimeException e) {
            close();
            outlet.fail(Problems.explain(e));
        }
    }

    /** Returns whether more is ready. */
    private boolean writeSome() {
        List<byte[]> batches = new ArrayList<>();
        int bytes = 0;
        while (bytes < WRITE_BYTES) {
            Batch batch = cursor.poll();
            if (batch == null) {
                break;
            }
            byte[] encoded = outlet.encode(batch);
            if (encoded.length > 0) {
                batches.add(encoded);
                bytes += encoded.length;
            }
        }
        if (!batches.isEmpty()) {
            outlet.write(batches);
        }
        return bytes >= WRITE_BYTES;
    }

    @Override
    public void close() {
        closed = true;
        cursor.close();
        stopListening.run();
    }
}
