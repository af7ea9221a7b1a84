package dev.reins.schemas;

import java.util.List;

/**
 * Where a run's records lie in its partition. Those before the frontier are all inside the spans; from the frontier on
 * they may be anywhere. So an old index is slower than a new one, but never wrong.
 */
public record JournalIndex(List<Span> spans, Checkpoint frontier) {
    public static final JournalIndex NONE = new JournalIndex(List.of(), Checkpoint.beforeFirstRecord(0));

    /** A range of offsets; {@code endOffset} is the first one after it. */
    public record Span(Checkpoint start, long endOffset) {}

    /** The latest place from which a reader still meets the entry after {@code seq}. */
    public Checkpoint startAfter(long seq) {
        if (frontier.lastSeq() <= seq) {
            return frontier;
        }
        return spans.reversed().stream()
                .map(Span::start)
                .filter(start -> start.lastSeq() <= seq)
                .findFirst()
                .orElse(NONE.frontier());
    }

    /** The first offset from {@code offset} on that may hold a record of the run. */
    public long nextOffset(long offset) {
        for (Span span : spans) {
            if (span.endOffset() > offset) {
                return Math.max(offset, span.start().offset());
            }
        }
        return Math.max(offset, frontier.offset());
    }
}
