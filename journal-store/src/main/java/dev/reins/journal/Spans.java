package dev.reins.journal;

import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.JournalIndex.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Builds a run's {@link JournalIndex} as its records go by. */
public final class Spans {
    /** Reading past this many records of other runs costs about as much as one more fetch. */
    public static final long MAX_GAP = 2000;
    /** The most that a reader from the middle of a run reads in vain, until spans must be merged. */
    static final long MAX_LENGTH = 10_000;

    static final int MAX_SPANS = 1024;

    private Spans() {}

    /**
     * Whether the run's record at {@code offset} starts a span.
     *
     * @param openStart where the open span starts
     * @param frontier the offset after the run's previous record
     */
    public static boolean startsNew(long openStart, long frontier, long offset) {
        return offset - frontier > MAX_GAP || offset - openStart >= MAX_LENGTH;
    }

    /** The spans with one more; at the bound, the two neighbours that cover least become one. */
    public static List<Span> with(List<Span> spans, Span next) {
        List<Span> all = new ArrayList<>(spans);
        all.add(next);
        if (all.size() > MAX_SPANS) {
            int narrowest = IntStream.range(0, all.size() - 1)
                    .boxed()
                    .min(Comparator.comparingLong(
                            i -> all.get(i + 1).endOffset() - all.get(i).start().offset()))
                    .orElseThrow();
            Span second = all.remove(narrowest + 1);
            all.set(narrowest, new Span(all.get(narrowest).start(), second.endOffset()));
        }
        return all;
    }

    /**
     * The spans, with those in a page's range joined unless a reader would skip between them. They were kept apart only as
     * places to start from, and a run's state is published too often to list those for ever.
     */
    public static List<Span> joinedWithin(List<Span> spans, JournalIndex.Page page) {
        List<Span> joined = new ArrayList<>();
        for (Span span : spans) {
            Span last = joined.isEmpty() ? null : joined.getLast();
            if (last != null
                    && last.start().offset() >= page.fromOffset()
                    && span.endOffset() <= page.endOffset()
                    && span.start().offset() - last.endOffset() <= MAX_GAP) {
                joined.set(joined.size() - 1, new Span(last.start(), span.endOffset()));
            } else {
                joined.add(span);
            }
        }
        return joined;
    }
}
