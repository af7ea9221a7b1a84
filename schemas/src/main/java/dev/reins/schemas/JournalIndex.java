package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Optional;

/**
 * Where a run's records lie in its partition. Those before the frontier are all inside the spans; from the frontier on
 * they may be anywhere. So an old index is slower than a new one, but never wrong.
 *
 * @param pages quicker ways to some of the records, in order
 */
public record JournalIndex(List<Span> spans, Checkpoint frontier, List<Page> pages) {
    public static final JournalIndex NONE = new JournalIndex(List.of(), Checkpoint.beforeFirstRecord(0));

    /** A range of offsets; {@code endOffset} is the first one after it. */
    public record Span(Checkpoint start, long endOffset) {}

    /**
     * A record of the pages topic that repeats all of the run's journal records in a range of offsets.
     *
     * @param at its timestamp, by which it is found
     */
    public record Page(long fromOffset, long endOffset, long at) {
        public byte[] key(RunKey run) {
            return (run + "/" + fromOffset + "/" + endOffset).getBytes(UTF_8);
        }
    }

    public JournalIndex(List<Span> spans, Checkpoint frontier) {
        this(spans, frontier, List.of());
    }

    public Optional<Page> pageAt(long offset) {
        return pages.stream()
                .filter(page -> page.fromOffset() <= offset && offset < page.endOffset())
                .findFirst();
    }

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
