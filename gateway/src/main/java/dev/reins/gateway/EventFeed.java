package dev.reins.gateway;

import dev.reins.harnesses.events.Brackets;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventId;
import dev.reins.harnesses.events.EventJson;
import dev.reins.harnesses.events.Translator;
import dev.reins.journal.Batch;
import dev.reins.journal.Cursor;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Run;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A run's AG-UI events after a place. An event depends on the lines before it, so those are read again and not sent. */
final class EventFeed implements Feed {
    /** Only a single event can be larger. */
    private static final int MAX_WRITE_BYTES = 768 * 1024;

    /** What reading an entry costs beside its bytes. */
    private static final int ENTRY_WEIGHT = 32;

    record Encoded(EventId id, byte[] json) {
        static List<Encoded> all(List<Event> events) {
            var json = new EventJson();
            return events.stream()
                    .map(event -> new Encoded(event.id(), json.bytes(event)))
                    .toList();
        }
    }

    /** A batch's events, and where they leave the translation. Whoever has come as far would make the same. */
    private record Translated(List<Encoded> events, Brackets brackets, List<byte[]> unfinishedLine) {}

    private final Run run;
    private final Event.Names names;
    private final EventId after;
    private final Deque<Encoded> unsent = new ArrayDeque<>();
    private Translated latest = new Translated(List.of(), Brackets.NONE, List.of());
    private long finalSeq;
    private boolean concluded;

    EventFeed(Run run, Event.Names names, EventId after) {
        this.run = run;
        this.names = names;
        this.after = after;
        queue(Encoded.all(List.of(Translator.started(run, names))));
    }

    /** The entry that must exist for a client to have come as far as this. */
    static long seqOf(EventId place) {
        return place.equals(EventId.END) ? 0 : place.seq();
    }

    /** Whether a client at this place has had the run's last event. */
    static boolean isAtEnd(Run run, EventId place) {
        return place.equals(EventId.END)
                || (run.status().isFinal() && run.lastSeq() > 0 && place.equals(EventId.afterEntry(run.lastSeq())));
    }

    @Override
    public long afterSeq() {
        return translator().readsLines() ? 0 : Math.max(0, seqOf(after) - 1);
    }

    @Override
    public boolean writeSome(Cursor cursor, Outlet outlet) {
        boolean moreToRead = !unsent.isEmpty() || read(cursor);
        List<Encoded> events = new ArrayList<>();
        int bytes = 0;
        while (!unsent.isEmpty()
                && (events.isEmpty() || bytes + unsent.getFirst().json().length <= MAX_WRITE_BYTES)) {
            bytes += unsent.getFirst().json().length + 1;
            events.add(unsent.removeFirst());
        }
        if (!events.isEmpty()) {
            long seq = entryOf(events.getLast());
            boolean midEntry = !unsent.isEmpty() && entryOf(unsent.getFirst()) == seq;
            outlet.writeEvents(events, midEntry ? Math.max(0, seq - 1) : seq);
        }
        return moreToRead || !unsent.isEmpty();
    }

    @Override
    public boolean conclude(Run state) {
        if (state.status().isFinal() && !concluded) {
            concluded = true;
            finalSeq = state.lastSeq();
            if (!isAtEnd(state, after)) {
                queue(Encoded.all(translator().finish(state, names)));
            }
        }
        return !unsent.isEmpty();
    }

    /** Returns whether more is ready. */
    private boolean read(Cursor cursor) {
        for (int weight = 0; weight < WRITE_BYTES; ) {
            Batch batch = cursor.poll();
            if (batch == null) {
                return false;
            }
            latest = batch.shared(Translated.class, this::translate);
            queue(latest.events());
            for (Entry entry : batch.entries()) {
                weight += entry.data().length + ENTRY_WEIGHT;
            }
        }
        return true;
    }

    private Translated translate(List<Entry> entries) {
        Translator translator = translator();
        List<Event> events = new ArrayList<>();
        entries.forEach(entry -> events.addAll(translator.accept(entry)));
        return new Translated(Encoded.all(events), translator.brackets(), translator.unfinishedLine());
    }

    private Translator translator() {
        return new Translator(run.runId(), run.harness(), latest.brackets(), latest.unfinishedLine());
    }

    private void queue(List<Encoded> events) {
        events.stream().filter(event -> event.id().isAfter(after)).forEach(unsent::add);
    }

    private long entryOf(Encoded event) {
        return event.id().equals(EventId.END) ? finalSeq : event.id().seq();
    }
}
