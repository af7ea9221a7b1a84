package dev.reins.journal;

import dev.reins.schemas.Entry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Consecutive entries of one run. Live viewers of a run get the same batch, and so share its encodings. */
public final class Batch {
    static final Batch EMPTY = new Batch(List.of());

    private final List<Entry> entries;
    private final Map<Object, Object> made = new ConcurrentHashMap<>(2);

    Batch(List<Entry> entries) {
        this.entries = entries;
    }

    public List<Entry> entries() {
        return entries;
    }

    /** The entries in a format, made once however many ask. The caller must not change the bytes. */
    public byte[] encoded(Function<List<Entry>, byte[]> format) {
        return (byte[]) made.computeIfAbsent(format, _ -> format.apply(entries));
    }

    /** What the first caller made of the entries. All who ask for this type must make the same. */
    public <T> T shared(Class<T> type, Function<List<Entry>, T> maker) {
        return type.cast(made.computeIfAbsent(type, _ -> maker.apply(entries)));
    }

    /** Without the entries up to {@code seq}. */
    Batch after(long seq) {
        long skipped = entries.isEmpty() ? 0 : seq - entries.getFirst().seq() + 1;
        if (skipped <= 0) {
            return this;
        }
        return skipped >= entries.size() ? EMPTY : new Batch(entries.subList((int) skipped, entries.size()));
    }
}
