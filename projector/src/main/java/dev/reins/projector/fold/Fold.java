package dev.reins.projector.fold;

import static java.util.Objects.requireNonNull;

import dev.reins.journal.Bundle;
import dev.reins.journal.Located;
import dev.reins.journal.ReaderRule;
import dev.reins.journal.Spans;
import dev.reins.projector.Admission;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Topic;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One partition's runs, folded from their admissions and their journal records. */
final class Fold {
    private static final String DOSSIER = "r/";
    private static final String POSITION = "p/";
    private static final String DUE = "d/";
    private static final String SCANNED = "scanned";

    /** They are listed in each of a run's states. */
    private static final int MAX_PAGES = 1024;

    private final TaskIo io;
    private final Narrator narrator;
    private final Binder binder = new Binder(this::shelve);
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
        update(
                run.toString(),
                switch (admission) {
                    case Admission.Admitted admitted -> dossier.edited(story -> story.with(admitted));
                    case Admission.Waiting(String why) -> dossier.edited(story -> story.waitingFor(why));
                    case Admission.EndedInQueue ended ->
                        dossier.edited(story -> story.with(ended.outcome(), ended.at()));
                    case Admission.Erased _ -> {
                        io.send(Topic.RUNS, run, null);
                        narrator.forget(run.toString());
                        binder.forget(run.toString());
                        dossier.pages().forEach(page -> io.sendKeyed(Topic.PAGES, page.key(run), null));
                        yield dossier.asErased();
                    }
                });
        io.hurry();
    }

    /** @param firstOffset that of the first record that was bundled, or left out */
    void onJournalRecords(byte[] bundle, long firstOffset) {
        long end = firstOffset + 1;
        for (var ofRun : Bundle.read(bundle).entrySet()) {
            List<Located> records = ofRun.getValue();
            if (ofRun.getKey().indexOf('/') >= 0 && !records.isEmpty()) {
                advance(ofRun.getKey(), records);
                end = Math.max(end, records.getLast().offset() + 1);
            }
        }
        scannedTo = Math.max(scannedTo, end);
    }

    /** The position is stored once for a burst of lines, and before each change of status. */
    private void advance(String run, List<Located> records) {
        Position position = position(run);
        for (Located record : records) {
            long offset = record.offset();
            Entry entry = record.entry();
            if (position != null && offset < position.frontier().offset()) {
                // Brokers forget the offsets of a group that has been away for long, and the journal is then read
                // again.
                continue;
            }
            Checkpoint frontier = position == null ? Checkpoint.beforeFirstRecord(offset) : position.frontier();
            long spanStart = position == null || Spans.startsNew(position.spanStart(), frontier.offset(), offset)
                    ? offset
                    : position.spanStart();
            if (spanStart == offset) {
                io.put(DOSSIER + run, dossier(run).withSpan(frontier, frontier.movedTo(offset)));
            }
            if (position == null || !position.due()) {
                io.put(DUE + run, run);
            }
            if (!frontier.ended()) {
                binder.add(run, frontier.offset(), record);
            }
            var rule = new ReaderRule(frontier);
            boolean accepted = rule.accept(entry);
            position = new Position(rule.at(offset + 1), spanStart, true);
            if (accepted) {
                narrator.onEntry(run, entry, () -> dossier(run).story() != null);
            }
            if (accepted && entry.kind().equals(Entry.STATUS)) {
                io.putBytes(POSITION + run, position.encode());
                StatusChange change = statusOf(entry);
                Dossier dossier = dossier(run);
                update(run, dossier.edited(story -> story.with(change, Instant.ofEpochMilli(entry.at()))));
                if (dossier.story() != null && dossier.story().isAwaited(change)) {
                    io.hurry();
                }
                position = position(run);
            }
        }
        if (position != null) {
            io.putBytes(POSITION + run, position.encode());
        }
    }

    private void shelve(String run, long fromOffset, long endOffset, List<Located> records) {
        Dossier dossier = dossier(run);
        if (dossier.story() != null && dossier.pages().size() < MAX_PAGES) {
            var page = new JournalIndex.Page(fromOffset, endOffset, io.now().toEpochMilli());
            io.sendUnhurried(Topic.PAGES, page.key(RunKey.parse(run)), Bundle.of(run, records));
            io.put(DOSSIER + run, dossier.withPage(page));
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

    private void update(String run, Dossier dossier) {
        io.put(DOSSIER + run, publish(run, dossier) ? dossier.closed() : dossier);
    }

    /** Returns whether the state was the run's last. */
    private boolean publish(String run, Dossier dossier) {
        RunKey key = RunKey.parse(run);
        Position position = position(run);
        JournalIndex index =
                dossier.index(position == null ? Checkpoint.beforeFirstRecord(scannedTo) : position.frontier());
        Optional<StoredRun> state = Optional.ofNullable(dossier.story()).flatMap(story -> story.toRun(key, index));
        state.ifPresent(stored -> {
            io.sendSoon(Topic.RUNS, key, stored.encode(), stored.headers());
            narrator.onState(key, stored.run());
        });
        if (dossier.erased() && position != null) {
            // Asked for again whenever a late record of an erased run turns up.
            io.send(Topic.ERASURES, key, Json.bytes(index));
        }

        if (position != null && position.due()) {
            io.putBytes(POSITION + run, new Position(position.frontier(), position.spanStart(), false).encode());
            io.put(DUE + run, null);
        }
        return state.filter(stored -> stored.run().status().isFinal()).isPresent();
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
