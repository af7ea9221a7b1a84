package dev.reins.projector.simulation;

import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** One partition of the journal. */
final class JournalTopic {
    private final World world;
    private final NavigableMap<Long, Stored> records = new TreeMap<>();
    private long end;

    record Key(RunKey run, long epoch, long seq) {}

    /** @param entry null in a tombstone */
    record Stored(long offset, Key key, Entry entry) {
        boolean isOf(SimRun run) {
            return entry != null && key.run().equals(run.key);
        }
    }

    JournalTopic(World world) {
        this.world = world;
    }

    void store(SimRun run, Entry entry) {
        append(new Key(run.key, entry.epoch(), entry.seq()), entry);
        world.promises.onStored(run, entry);
    }

    long end() {
        return end;
    }

    /** Null at the end. */
    Stored next(long offset) {
        var found = records.ceilingEntry(offset);
        return found == null ? null : found.getValue();
    }

    /** The run's next record in those stretches that the index does not skip, or null. */
    Stored next(SimRun run, JournalIndex index, long offset) {
        Stored record = next(index.nextOffset(offset));
        while (record != null && !record.isOf(run)) {
            record = next(index.nextOffset(record.offset() + 1));
        }
        return record;
    }

    void erase(SimRun run, JournalIndex index) {
        for (Stored record = next(run, index, 0);
                record != null && record.offset() < index.frontier().offset();
                record = next(run, index, record.offset() + 1)) {
            append(record.key(), null);
        }
    }

    void compact() {
        Set<Key> later = new HashSet<>();
        records.descendingMap().values().removeIf(record -> !later.add(record.key()));
    }

    private void append(Key key, Entry entry) {
        // The gaps stand for other runs' records, and make the indexes grow spans.
        long offset = end + (world.random.nextInt(10) == 0 ? 3000 : 0);
        records.put(offset, new Stored(offset, key, entry));
        end = offset + 1;
    }
}
