package dev.reins.projector.fold;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventId;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Entries that the fold meets before their run's admission, which names the harness that can read them. The admission
 * was written first, so they are at most a few fetches ahead of it, unless it is lost.
 */
final class EarlyEntries {
    private static final String TALLY = "w/";
    private static final long MAX_BYTES = 64 << 20;

    private final TaskIo io;

    /** @param lostFrom the first entry for which there was no room */
    record Tally(int count, long bytes, @Nullable Lost lostFrom) {}

    record Lost(long seq, long at) {}

    EarlyEntries(TaskIo io) {
        this.io = io;
    }

    void keep(String run, Entry entry) {
        Tally tally = io.get(TALLY + run, Tally.class).orElse(new Tally(0, 0, null));
        if (tally.bytes() < MAX_BYTES) {
            byte[] value = EntryCodec.encode(entry);
            io.putBytes(key(run, tally.count()), value);
            io.put(TALLY + run, new Tally(tally.count() + 1, tally.bytes() + value.length, null));
        } else if (tally.lostFrom() == null) {
            io.put(TALLY + run, new Tally(tally.count(), tally.bytes(), new Lost(entry.seq(), entry.at())));
        }
    }

    /** Hands the run's entries over, in order, and forgets them. Returns a warning if not all were kept. */
    Optional<Event> take(String run, Consumer<Entry> each) {
        Optional<Tally> tally = io.get(TALLY + run, Tally.class);
        tally.ifPresent(kept -> {
            for (int n = 0; n < kept.count(); n++) {
                each.accept(requireNonNull(EntryCodec.decode(io.getBytes(key(run, n)))));
                io.putBytes(key(run, n), null);
            }
            io.put(TALLY + run, null);
        });
        return tally.map(Tally::lostFrom).map(EarlyEntries::warning);
    }

    private static Event warning(Lost lost) {
        return new Event(
                new EventId(lost.seq(), 1),
                lost.at(),
                new Event.Warning(
                        "The run's admission came late, so this topic lacks some events from entry %d on. The run's /events has them all."
                                .formatted(lost.seq())));
    }

    private static String key(String run, int n) {
        return TALLY + run + "/" + n;
    }
}
