package dev.reins.gateway;

import dev.reins.journal.JournalReader;
import dev.reins.journal.LiveTail;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;

/** Checks where a viewer asks to start, and starts it. */
final class Viewers {
    private final Context context;
    private final RunBoard board;
    private final JournalReader reader;
    private final LiveTail tail;

    /** A run that has come as far as the viewer asks to start, and where to stop. */
    record Range(StoredRun state, long untilSeq) {}

    Viewers(Context context, RunBoard board, JournalReader reader, LiveTail tail) {
        this.context = context;
        this.board = board;
        this.reader = reader;
        this.tail = tail;
    }

    /** @param follow whether to go on to the run's end, or only as far as it has come */
    Future<Range> locate(RunKey run, long afterSeq, boolean follow) {
        return board.find(run).compose(state -> {
            boolean stateWillDo = state.run().status().isFinal()
                    || (follow && afterSeq <= state.run().lastSeq());
            return (stateWillDo ? Future.succeededFuture(state.run().lastSeq()) : lastSeq(state)).map(lastSeq -> {
                if (afterSeq > lastSeq) {
                    throw new Refusal(
                            ErrorCode.POSITION_PAST_END,
                            "Run %s has %d entries, so there is no position %d. Attach after %d or less."
                                    .formatted(run.runId(), lastSeq, afterSeq, lastSeq));
                }
                return new Range(state, follow ? Long.MAX_VALUE : lastSeq);
            });
        });
    }

    Viewer open(Range range, Feed feed, Outlet outlet) {
        return new Viewer(context, board, tail, range.state(), range.untilSeq(), feed, outlet);
    }

    /** Streams the feed as the request's response, for as long as the client stays. */
    void serve(RoutingContext request, String contentType, Range range, Feed feed) {
        if (!request.response().closed()) {
            Viewer viewer = open(range, feed, new HttpOutlet(request, contentType));
            request.addEndHandler(_ -> viewer.close());
        }
    }

    /** From the journal itself, which a live run's state trails. */
    private Future<Long> lastSeq(StoredRun state) {
        return Future.fromCompletionStage(
                CompletableFuture.supplyAsync(
                        () -> reader.lastSeq(state.key(), state.index()), Thread::startVirtualThread),
                context);
    }
}
