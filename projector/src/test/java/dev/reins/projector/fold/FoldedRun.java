package dev.reins.projector.fold;

import dev.reins.journal.ReaderRule;
import dev.reins.journal.Spans;
import dev.reins.projector.Admission;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import java.time.Instant;
import java.util.Optional;

/** What {@link Fold} does for one run, with its real {@link Dossier} and {@link Story} but no store. */
public final class FoldedRun {
    private Dossier dossier = Dossier.BLANK;
    private Checkpoint frontier;
    private long spanStart;

    public void onAdmission(Admission admission) {
        dossier = switch (admission) {
            case Admission.Admitted admitted -> dossier.edited(story -> story.with(admitted));
            case Admission.Waiting(String why) -> dossier.edited(story -> story.waitingFor(why));
            case Admission.EndedInQueue ended -> dossier.edited(story -> story.with(ended.outcome(), ended.at()));
            case Admission.Erased _ -> dossier.asErased();
        };
    }

    /** A status entry holds just the status's name. */
    public void onRecord(long offset, Entry entry) {
        Checkpoint before = frontier == null ? Checkpoint.beforeFirstRecord(offset) : frontier;
        if (frontier == null || Spans.startsNew(spanStart, before.offset(), offset)) {
            spanStart = offset;
            dossier = dossier.withSpan(before, before.movedTo(offset));
        }
        var rule = new ReaderRule(before);
        if (rule.accept(entry) && entry.kind().equals(Entry.STATUS)) {
            var change = StatusChange.to(RunStatus.valueOf(entry.text()), null);
            dossier = dossier.edited(story -> story.with(change, Instant.ofEpochMilli(entry.at())));
        }
        frontier = rule.at(offset + 1);
    }

    public JournalIndex index(long scannedTo) {
        return dossier.index(frontier == null ? Checkpoint.beforeFirstRecord(scannedTo) : frontier);
    }

    public boolean isErased() {
        return dossier.erased();
    }

    /** Empty before the admission, and after the final state or an erasure. */
    public Optional<StoredRun> publish(RunKey run, long scannedTo) {
        Optional<StoredRun> state =
                Optional.ofNullable(dossier.story()).flatMap(story -> story.toRun(run, index(scannedTo)));
        if (state.filter(stored -> stored.run().status().isFinal()).isPresent()) {
            dossier = dossier.closed();
        }
        return state;
    }
}
