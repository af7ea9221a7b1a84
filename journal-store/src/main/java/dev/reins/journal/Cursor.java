package dev.reins.journal;

import dev.reins.schemas.Checkpoint;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One viewer's place in one run. It replays up to the offset from which the live tail feeds it, then takes the tail's
 * chunks. If it falls too far behind, it drops them and replays again, so a slow viewer costs bounded memory and delays
 * nobody. It never blocks.
 */
public final class Cursor implements AutoCloseable {
    static final int MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

    private static final int CHUNKS_AHEAD = 10;

    private final long afterSeq;
    private final Replay replay;
    private final Runnable wake;
    private final Consumer<Cursor> onClose;

    private final Deque<Chunk> replayed = new ArrayDeque<>();
    private final Deque<Chunk> live = new ArrayDeque<>();
    private Checkpoint at;
    /** The run's records below this offset have been read or are in {@code replayed}. */
    private long replayedTo;
    /** Its records from this offset on have been read, are in {@code live} or are still to be offered. */
    private long liveFrom;

    private long backlogBytes;
    private boolean fetching;
    private boolean wantsWake;
    private @Nullable Throwable failure;

    @FunctionalInterface
    interface Replay {
        CompletableFuture<JournalReader.Stretch> fetch(long from, long to);
    }

    Cursor(Checkpoint start, long afterSeq, Replay replay, Runnable wake, Consumer<Cursor> onClose) {
        this.at = start;
        this.replayedTo = start.offset();
        this.afterSeq = afterSeq;
        this.replay = replay;
        this.wake = wake;
        this.onClose = onClose;
    }

    /**
     * The next entries, or null if there are none yet, in which case a wake-up follows when there may be.
     *
     * @throws KafkaException if a replay failed; polling again tries it again
     */
    public synchronized @Nullable Batch poll() {
        if (failure != null) {
            var thrown = new KafkaException("The journal could not be read", failure);
            failure = null;
            throw thrown;
        }
        while (!at.ended()) {
            Chunk chunk = nextChunk();
            if (chunk == null) {
                wantsWake = true;
                break;
            }
            Chunk.Reading reading = chunk.read(at);
            at = reading.next();
            Batch batch = reading.batch().after(afterSeq);
            if (!batch.entries().isEmpty()) {
                return batch;
            }
        }
        return null;
    }

    /** The last entry that the cursor has passed. */
    public synchronized long lastSeq() {
        return at.lastSeq();
    }

    private @Nullable Chunk nextChunk() {
        fetchAhead();
        if (!replayed.isEmpty() || fetching || replayedTo < liveFrom) {
            return replayed.poll();
        }
        Chunk chunk = live.poll();
        if (chunk != null) {
            backlogBytes -= chunk.weight();
            replayedTo = Math.max(replayedTo, chunk.endOffset());
        }
        return chunk;
    }

    /** The next stretch is fetched while this one is consumed. */
    private void fetchAhead() {
        if (fetching || replayedTo >= liveFrom || replayed.size() > CHUNKS_AHEAD) {
            return;
        }
        fetching = true;
        var _ = replay.fetch(replayedTo, liveFrom).whenComplete((stretch, error) -> {
            synchronized (this) {
                fetching = false;
                if (error == null) {
                    replayed.addAll(stretch.chunks());
                    replayedTo = stretch.endOffset();
                } else {
                    failure = error;
                }
            }
            wake.run();
        });
    }

    synchronized void liveFrom(long offset) {
        liveFrom = offset;
    }

    /** Returns whether it had fallen so far behind that it must replay. */
    boolean offer(List<Chunk> chunks) {
        boolean behind;
        synchronized (this) {
            for (Chunk chunk : chunks) {
                live.add(chunk);
                backlogBytes += chunk.weight();
            }
            behind = backlogBytes > MAX_BACKLOG_BYTES;
            if (behind) {
                liveFrom = live.getLast().endOffset();
                live.clear();
                backlogBytes = 0;
            }
            if (!wantsWake) {
                return behind;
            }
            wantsWake = false;
        }
        wake.run();
        return behind;
    }

    @Override
    public void close() {
        onClose.accept(this);
    }
}
