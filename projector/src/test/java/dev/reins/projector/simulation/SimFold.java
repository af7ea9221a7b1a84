package dev.reins.projector.simulation;

import dev.reins.projector.fold.FoldedRun;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The fold and the eraser. They trail the admissions and the journal, each by its own distance. */
final class SimFold extends Actor {
    private final World world;
    private final Map<RunKey, FoldedRun> folded = new HashMap<>();
    private final Set<RunKey> due = new LinkedHashSet<>();
    private int admissionsRead;
    private long scannedTo;

    SimFold(World world) {
        this.world = world;
    }

    @Override
    void step() {
        switch (world.random.nextInt(4)) {
            case 0 -> readAdmissions();
            case 1 -> {
                due.forEach(this::publish);
                due.clear();
            }
            default -> readJournal();
        }
    }

    boolean isIdle() {
        return admissionsRead == world.admissions.size() && scannedTo == world.journal.end() && due.isEmpty();
    }

    private void readAdmissions() {
        for (int left = 3; left > 0 && admissionsRead < world.admissions.size(); left--) {
            var admission = world.admissions.get(admissionsRead++);
            changing(admission.getKey()).onAdmission(admission.getValue());
        }
    }

    private void readJournal() {
        for (int left = 8; left > 0 && scannedTo < world.journal.end(); left--) {
            JournalTopic.Stored record = world.journal.next(scannedTo);
            scannedTo = record.offset() + 1;
            if (record.entry() != null) {
                changing(record.key().run()).onRecord(record.offset(), record.entry());
            }
        }
    }

    private FoldedRun changing(RunKey run) {
        due.add(run);
        return folded.computeIfAbsent(run, _ -> new FoldedRun());
    }

    private void publish(RunKey key) {
        SimRun run = world.runs.get(key);
        FoldedRun fold = folded.get(key);
        fold.publish(key, scannedTo).ifPresent(state -> world.promises.onState(run, state));
        if (fold.isErased()) {
            run.erased = true;
            run.state = null;
            JournalIndex index = fold.index(scannedTo);
            world.at(world.within(1), () -> world.journal.erase(run, index));
        }
    }
}
