package dev.reins.gateway;

import dev.reins.journal.Cursor;
import dev.reins.journal.LiveTail;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import io.vertx.core.Context;
import java.util.concurrent.atomic.AtomicBoolean;

/** Moves one cursor's entries to one outlet, as fast as the outlet takes them. Lives on the event loop. */
final class Viewer implements AutoCloseable {

    /** One who follows a run sits out an outage of Kafka, whether it finds them live or still replaying. */
    private static final int FOLLOWER_ATTEMPTS = 20;

    private final Context context;
    private final RunBoard board;
    private final RunKey run;
    private final long untilSeq;
    private final Feed feed;
    private final Outlet outlet;
    private final Cursor cursor;
    private final Runnable stopListening;
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final Runnable wake = this::wake;
    private boolean closed;

    /** @param untilSeq where to end even if the run has not */
    Viewer(Context context, RunBoard board, LiveTail tail, StoredRun state, long untilSeq, Feed feed, Outlet outlet) {
        this.context = context;
        this.board = board;
        this.run = state.key();
        this.untilSeq = untilSeq;
        this.feed = feed;
        this.outlet = outlet;
        cursor = tail.open(
                run,
                () -> board.peek(state.key()).orElse(state).index(),
                feed.afterSeq(),
                untilSeq == Long.MAX_VALUE ? FOLLOWER_ATTEMPTS : 1,
                wake);
        stopListening = board.listen(run, this::wakeIfOver);
        wake();
    }

    /** A live run's state changes each second, for all runs at once, and the cursor already tells of new entries. */
    private void wakeIfOver() {
        if (board.peek(run).map(state -> state.run().status().isFinal()).orElse(true)) {
            wake();
        }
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
            if (feed.writeSome(cursor, outlet)) {
                wake();
            } else if (cursor.lastSeq()
                    >= Math.min(feed.untilSeq(), state.status().isFinal() ? state.lastSeq() : untilSeq)) {
                if (feed.conclude(state)) {
                    wake();
                } else {
                    close();
                    outlet.end(state);
                }
            }
        } catch (RuntimeException e) {
            close();
            outlet.fail(Problems.explain(e));
        }
    }

    @Override
    public void close() {
        closed = true;
        cursor.close();
        stopListening.run();
    }
}
