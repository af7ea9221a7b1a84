package dev.reins.projector.fold;

import dev.reins.journal.Located;
import dev.reins.journal.Spans;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Gathers each run's records into pages, and gives out those whose records lie far apart in the journal. A draft lives in
 * memory alone: where one is lost, readers take its records from the journal.
 */
final class Binder {
    static final int PAGE_BYTES = 256 * 1024;
    static final int MAX_DRAFTED_BYTES = 32 * 1024 * 1024;

    /** What a record costs to hold, beside its text. */
    private static final int RECORD_BYTES = 160;

    /** A page stores its lines a second time, so it must spare a reader this many records for each of its own. */
    private static final int MIN_SAVING = 8;

    /** With the draft that was added to longest ago first. */
    private final SequencedMap<String, Draft> drafts = new LinkedHashMap<>(16, 0.75f, true);

    private final Shelf shelf;
    private long draftedBytes;

    @FunctionalInterface
    interface Shelf {
        /** Takes all of a run's records in {@code [fromOffset, endOffset)}. */
        void put(String run, long fromOffset, long endOffset, List<Located> records);
    }

    private static final class Draft {
        final List<Located> records = new ArrayList<>();
        final long fromOffset;
        long endOffset;
        long readInVain;
        int bytes;

        Draft(long fromOffset) {
            this.fromOffset = fromOffset;
            endOffset = fromOffset;
        }
    }

    Binder(Shelf shelf) {
        this.shelf = shelf;
    }

    /** @param frontier the offset after the run's previous record */
    void add(String run, long frontier, Located record) {
        Draft draft = drafts.computeIfAbsent(run, _ -> new Draft(frontier));
        int bytes = record.entry().data().length + RECORD_BYTES;
        draft.records.add(record);
        draft.readInVain += Math.min(record.offset() - draft.endOffset, Spans.MAX_GAP);
        draft.endOffset = record.offset() + 1;
        draft.bytes += bytes;
        draftedBytes += bytes;
        if (draft.bytes >= PAGE_BYTES || record.entry().last()) {
            close(run);
        }
        while (draftedBytes > MAX_DRAFTED_BYTES) {
            close(drafts.firstEntry().getKey());
        }
    }

    private void close(String run) {
        Draft draft = drop(run);
        if (draft != null
                && draft.readInVain >= Math.max(2 * Spans.MAX_GAP, (long) MIN_SAVING * draft.records.size())) {
            shelf.put(run, draft.fromOffset, draft.endOffset, draft.records);
        }
    }

    void forget(String run) {
        drop(run);
    }

    private @Nullable Draft drop(String run) {
        Draft draft = drafts.remove(run);
        draftedBytes -= draft == null ? 0 : draft.bytes;
        return draft;
    }
}
