package dev.reins.projector.fold;

import static java.util.Objects.requireNonNull;

import dev.reins.journal.ReaderRule;
import dev.reins.journal.Spans;
import dev.reins.projector.Admission;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Topic;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One partition's runs, folded from their admissions and their journal records. */
final class Fold {
    private static final String DOSSIER = "r/";
    private static final String POSITION = "p/";
    private static final String DUE = "d/";
    private static final String SCANNED = "scanned";

    private final TaskIo io;
    private final Narrator narrator;
    /** A run that has no position has no record below this offset. */
    private long scannedTo;

    private long savedScannedTo;

    Fold(TaskIo io) {
        this.io = io;
        narrator = new Narrator(io);
        scannedTo = io.get(SCANNED, Long.class).orElse(0L);
        savedScannedTo = scannedTo;
    }

    void onAdmission(RunKey run, Admission admission) {
        Dossier dossier = dossier(run.toString());
        publish(
                run.toString(),
                switch (admission) {
                    case Admission.Admitted admitted -> dossier.edited(story -> story.with(admitted));
                    case Admission.Waiting(String why) -> dossier.edited(story -> story.waitingFor(why));
                    case Admission.EndedInQueue ended ->
                        dossier.edited(story -> story.with(ended.outcome(), ended.at()));
                    case Admission.Erased _ -> {
                        io.send(Topic.RUNS, run, null);
                        narrator.forget(run.toString());
                        yield dossier.asErased();
                    }
                });
        io.hurry();
    }

    void onJournalRecord(long offset, byte @Nullable [] key, byte @Nullable [] value) {
        scannedTo = Math.max(scannedTo, offset + 1);
        String run = EntryCodec.runOf(key);
        Entry entry = EntryCodec.decode(value);
        if (run == null || entry == null || run.indexOf('/') < 0) {
            return;
        }
        Position before = position(run);
        if (before != null && offset < before.frontier().offset()) {
            // Brokers forget the offsets of a group that has been away for long, and the journal is then read again.
            return;
        }
        Checkpoint frontier = before == null ? Checkpoint.beforeFirstRecord(offset) : before.frontier();
        long spanStart = before == null || Spans.startsNew(before.spanStart(), frontier.offset(), offset)
                ? offset
                : before.spanStart();
        if (spanStart == offset) {
            io.put(DOSSIER + run, dossier(run).withSpan(frontier, frontier.movedTo(offset)));
        }
        var rule = new ReaderRule(frontier);
        boolean accepted = rule.accept(entry);
        io.putBytes(POSITION + run, new Position(rule.at(offset + 1), spanStart, true).encode());
        if (before == null || !before.due()) {
            io.put(DUE + run, run);
        }
        if (accepted) {
            narrator.onEntry(run, entry, () -> dossier(run).story() != null);
        }
        if (accepted && entry.kind().equals(Entry.STATUS)) {
            StatusChange change = statusOf(entry);
            Dossier dossier = dossier(run);
            publish(run, dossier.edited(story -> story.with(change, Instant.ofEpochMilli(entry.at()))));
            if (dossier.story() != null && dossier.story().isAwaited(change)) {
                io.hurry();
            }
        }
    }

    /** Publishes the runs that have only gained lines, which are too many to publish one by one. */
    void publishProgress() {
        for (String run : io.all(DUE, String.class)) {
            publish(run, dossier(run));
        }
        if (scannedTo != savedScannedTo) {
            io.put(SCANNED, scannedTo);
            savedScannedTo = scannedTo;
        }
    }

    private void publish(String run, Dossier dossier) {
        RunKey key = RunKey.parse(run);
        Position position = position(run);
        JournalIndex index =
                dossier.index(position == null ? Checkpoint.beforeFirstRecord(scannedTo) : position.frontier());
        Optional<StoredRun> state = Optional.ofNullable(dossier.story()).flatMap(story -> story.toRun(key, index));
        state.ifPresent(stored -> {
            io.sendSoon(Topic.RUNS, key, stored.encode());
            narrator.onState(key, stored.run());
        });
        if (dossier.erased() && position != null) {
            // Asked for again whenever a late record of an erased run turns up.
            io.send(Topic.ERASURES, key, Json.bytes(index));
        }
        io.put(
                DOSSIER + run,
                state.filter(stored -> stored.run().status().isFinal()).isPresent() ? dossier.closed() : dossier);
        if (position != null && position.due()) {
            io.putBytes(POSITION + run, new Position(position.frontier(), position.spanStart(), false).encode());
            io.put(DUE + run, null);
        }
    }

    private static StatusChange statusOf(Entry entry) {
        try {
            StatusChange change = Json.read(entry.data(), StatusChange.class);
            if (requireNonNull(change.status()).isFinal() == entry.last()) {
                return change;
            }
        } catch (UncheckedIOException | NullPointerException _) {
            // Reported below: no launcher wrote this.
        }
        return StatusChange.failed(ErrorCode.INTERNAL.error(
                "Entry %d of the journal is not a status that Reins wrote. Let only launchers write to the journal topic."
                        .formatted(entry.seq())));
    }

    private Dossier dossier(String run) {
        return io.get(DOSSIER + run, Dossier.class).orElse(Dossier.BLANK);
    }

    private @Nullable Position position(String run) {
        byte[] bytes = io.getBytes(POSITION + run);
        return bytes == null ? null : Position.decode(bytes);
    }
}
