package dev.reins.journal;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run's records from a stretch of its partition, before the reader's rule. */
final class Chunk {
    /** A chunk is full at about this weight, which keeps its entries within one WebSocket frame. */
    static final int MAX_WEIGHT = Entry.MAX_DATA_BYTES;

    private static final int ENTRY_WEIGHT = 32;

    private final List<Entry> records = new ArrayList<>();
    private long[] offsets = new long[4];
    private int weight;
    private @Nullable Reading shared;

    record Reading(Batch batch, Checkpoint next) {}

    boolean hasRoomFor(Entry record) {
        return records.isEmpty() || weight + record.data().length <= MAX_WEIGHT;
    }

    void add(long offset, Entry record) {
        if (records.size() == offsets.length) {
            offsets = Arrays.copyOf(offsets, offsets.length * 2);
        }
        offsets[records.size()] = offset;
        records.add(record);
        weight += record.data().length + ENTRY_WEIGHT;
    }

    /** Adds to the last of the chunks, or to a new one if that is full. */
    static void append(List<Chunk> chunks, long offset, Entry record) {
        if (chunks.isEmpty() || !chunks.getLast().hasRoomFor(record)) {
            chunks.add(new Chunk());
        }
        chunks.getLast().add(offset, record);
    }

    int weight() {
        return weight;
    }

    long endOffset() {
        return offsets[records.size() - 1] + 1;
    }

    /** For a reader that has seen all the run's records before {@code from}. Those before the chunk all agree. */
    synchronized Reading read(Checkpoint from) {
        if (from.offset() > offsets[0]) {
            return apply(from);
        }
        if (shared == null) {
            shared = apply(from);
        }
        return shared;
    }

    private Reading apply(Checkpoint from) {
        var rule = new ReaderRule(from);
        List<Entry> accepted = new ArrayList<>(records.size());
        for (int i = 0; i < records.size(); i++) {
            if (offsets[i] >= from.offset() && rule.accept(records.get(i))) {
                accepted.add(records.get(i));
            }
        }
        return new Reading(new Batch(accepted), rule.at(Math.max(from.offset(), endOffset())));
    }
}
