package dev.reins.harnesses.events;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Signal;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.Run;
import dev.reins.schemas.StatusChange;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one run's journal into AG-UI events: {@link #started}, then {@link #accept} for each entry, then
 * {@link #finish}. The events depend on the entries alone, so every reader makes the same. For one thread at a time.
 */
public final class Translator {
    private final String runId;
    /** Null if the run's lines mean nothing to us. */
    private final @Nullable Harness protocol;

    private final List<byte[]> unfinishedLine;
    private long unfinishedBytes;
    private Brackets brackets;

    public Translator(String runId, String harness) {
        this(runId, harness, Brackets.NONE, List.of());
    }

    /** Goes on from where another one had these {@link #brackets} and this {@link #unfinishedLine}. */
    public Translator(String runId, String harness, Brackets brackets, List<byte[]> unfinishedLine) {
        this.runId = runId;
        this.protocol = Harnesses.named(harness).filter(Harness::speaksProtocol).orElse(null);
        this.brackets = brackets;
        this.unfinishedLine = new ArrayList<>(unfinishedLine);
        unfinishedBytes =
                unfinishedLine.stream().mapToLong(piece -> piece.length).sum();
    }

    /** Whether an entry of this kind can ever make an event. */
    public static boolean concerns(Entry entry) {
        return switch (entry.kind()) {
            case Entry.STDOUT, Entry.APPROVAL, Entry.STATUS -> !entry.last();
            default -> false;
        };
    }

    public static Event started(Run run, Event.Names names) {
        return new Event(new EventId(0, 1), run.createdAt().toEpochMilli(), new Event.RunStarted(names, run));
    }

    /** If not, its lines make no events, and an entry's events do not depend on those before it. */
    public boolean readsLines() {
        return protocol != null;
    }

    public List<Event> accept(Entry entry) {
        if (!concerns(entry)) {
            return List.of();
        }
        boolean isLine = entry.kind().equals(Entry.STDOUT);
        if (isLine && !completesLine(entry)) {
            return List.of();
        }
        var made = new EntryEvents(runId, entry.seq(), entry.at(), brackets);
        if (isLine) {
            takeLine().forEach(made::add);
        } else {
            addRecord(entry, made);
        }
        brackets = made.brackets();
        return made.events();
    }

    /** The events of the final entry, or of the end of a run that has no journal. */
    public List<Event> finish(Run run, Event.Names names) {
        long at = requireNonNull(run.finishedAt()).toEpochMilli();
        var made = new EntryEvents(runId, run.lastSeq(), at, brackets);
        takeLine().forEach(made::add);
        made.closeAll();
        brackets = made.brackets();
        List<Event> events = new ArrayList<>(made.events());
        events.add(new Event(EventId.END, at, new Event.RunEnded(names, run)));
        return events;
    }

    public Brackets brackets() {
        return brackets;
    }

    /** The pieces of a line whose end has not come. An entry adds one, or takes them all, or neither. */
    public List<byte[]> unfinishedLine() {
        return Collections.unmodifiableList(unfinishedLine);
    }

    private boolean completesLine(Entry piece) {
        // The piece that passes the limit is kept too, so that the reader says that the line was too long.
        if (protocol != null && unfinishedBytes <= OutputReader.MAX_LINE_BYTES) {
            unfinishedLine.add(piece.data());
            unfinishedBytes += piece.data().length;
        }
        return protocol != null && !piece.more();
    }

    private List<Signal> takeLine() {
        List<Signal> signals = new ArrayList<>(2);
        if (protocol != null) {
            var reader = new OutputReader(protocol);
            for (int i = 0; i < unfinishedLine.size(); i++) {
                signals.addAll(reader.read(unfinishedLine.get(i), i < unfinishedLine.size() - 1));
            }
        }
        unfinishedLine.clear();
        unfinishedBytes = 0;
        if (protocol != null && protocol.converses() && !brackets.started()) {
            signals.removeIf(Signal::isWork);
        }
        return signals;
    }

    private static void addRecord(Entry entry, EntryEvents made) {
        try {
            if (entry.kind().equals(Entry.STATUS)) {
                made.add(Json.read(entry.data(), StatusChange.class));
            } else {
                made.add(Json.read(entry.data(), Ruling.class));
            }
        } catch (UncheckedIOException | NullPointerException _) {
            // No launcher wrote it, so it tells nothing about the run.
        }
    }
}
