package dev.reins.journal;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;

/** One run's records in its partition, written by owners of whom the deposed go on writing. */
final class History {
    private static final byte[] LARGE = new byte[Entry.MAX_DATA_BYTES];

    final NavigableMap<Long, Entry> records = new TreeMap<>();
    /** What the owner of the moment wrote, known without the reader's rule. */
    final List<Entry> journal = new ArrayList<>();

    History(Random random, int length) {
        long offset = 0;
        long epoch = 1;
        records.put(offset, Entry.claim(epoch, 0));
        while (journal.size() < length) {
            offset += 1 + (random.nextInt(10) == 0 ? random.nextLong(3 * Spans.MAX_GAP) : 0);
            int next = journal.size() + 1;
            switch (random.nextInt(12)) {
                case 0 -> records.put(offset, Entry.claim(++epoch, 0));
                case 1 -> records.put(offset, entry(random.nextLong(epoch), next, random.nextBoolean()));
                default -> {
                    journal.add(entry(epoch, next, next == length));
                    records.put(offset, journal.getLast());
                }
            }
        }
        records.put(offset + 1, entry(epoch, length + 1L, false));
    }

    /** Two in three are large, so that a cursor's backlog overflows. */
    static Entry entry(long epoch, long seq, boolean last) {
        return new Entry(epoch, seq, 0, Entry.STDOUT, seq % 3 == 0 ? new byte[0] : LARGE, false, last, 0, 0);
    }

    long end() {
        return records.lastKey() + 1;
    }

    List<Chunk> chunks(long from, long to) {
        List<Chunk> chunks = new ArrayList<>();
        records.subMap(from, to).forEach((offset, record) -> Chunk.append(chunks, offset, record));
        return chunks;
    }

    /** The index of a projector that has read up to {@code to}. */
    JournalIndex index(long to) {
        List<JournalIndex.Span> spans = List.of();
        Checkpoint frontier = Checkpoint.beforeFirstRecord(0);
        Checkpoint open = frontier;
        for (var record : records.headMap(to).entrySet()) {
            if (Spans.startsNew(open.offset(), frontier.offset(), record.getKey())) {
                spans = Spans.with(spans, new JournalIndex.Span(open, frontier.offset()));
                open = frontier.movedTo(record.getKey());
            }
            var rule = new ReaderRule(frontier);
            rule.accept(record.getValue());
            frontier = rule.at(record.getKey() + 1);
        }
        return new JournalIndex(Spans.with(spans, new JournalIndex.Span(open, frontier.offset())), frontier);
    }
}
