package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Inspection;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Upkeep;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Text;
import java.io.IOException;
import java.util.Optional;

/**
 * Places a run in its thread's sandbox or, if that is to be replaced, in a new one. It removes nothing: the old sandbox
 * stays the thread's until the journal says that the new one has its files.
 */
final class Replacement {
    private static final String STRANDED = "it cannot be started while its host recovers";
    private static final int MAX_CAUSE_CHARS = 1000;

    private final Lodging lodging;
    private final SandboxProvider provider;
    private final Upkeep upkeep;
    private final RunLog log;
    private final Masker masker;
    private final Heritage heritage;
    private final String old;

    Replacement(Lodging lodging, Heritage heritage, RunLog log, Masker masker) {
        this.lodging = lodging;
        this.provider = lodging.provider();
        this.upkeep = provider.upkeep().orElseThrow();
        this.log = log;
        this.masker = masker;
        this.heritage = heritage;
        this.old = requireNonNull(heritage.place());
    }

    /** Journals the run's place, unless the thread's sandbox is gone. */
    void place() throws IOException, InterruptedException {
        var spec = new SandboxSpec(heritage.image(), heritage.snapshot(), null, null);
        Inspection inspection =
                lodging.inSetup(log, null, () -> upkeep.inspect(old, spec)).orElse(null);
        if (inspection == null) {
            return;
        }
        Inspection.Verdict verdict = inspection.verdict();
        if (verdict instanceof Inspection.Doubtful(String reason)) {
            throw inDoubt(reason);
        }
        if (isSaved() && !archive().partial() && lodging.inSetup(log, null, () -> upkeep.isStranded(old))) {
            checkSurroundings(inspection);
            move(new Note.Replacing(STRANDED, null, null));
            return;
        }
        Optional<Sandbox> sandbox = lodging.look(old, log);
        if (sandbox.isEmpty()) {
            if (heritage.archive() != null) {
                // It has failed for good, and goes as soon as the run is placed elsewhere.
                checkSurroundings(inspection);
            }
        } else if (verdict instanceof Inspection.Stale(String reason)) {
            leave(sandbox.get(), inspection, reason);
        } else {
            log.note(Note.Placed.at(old));
        }
    }

    /** An heir of an earlier release restores the inherited archive, so that one too must have all the runs' work. */
    private void leave(Sandbox sandbox, Inspection inspection, String reason) throws IOException, InterruptedException {
        if (!isSaved()) {
            stay(reason, "Its last run's work is in no archive.");
            return;
        }
        checkSurroundings(inspection);
        switch (evacuate(sandbox)) {
            case Evacuation.Whole(String sha256) -> move(new Note.Replacing(reason, sha256, sandbox.workspace()));
            case Evacuation.Failed(String why) -> stay(reason, why);
        }
    }

    private boolean isSaved() {
        return heritage.archive() != null && !archive().behind();
    }

    private Heritage.Archive archive() {
        return requireNonNull(heritage.archive());
    }

    private void checkSurroundings(Inspection inspection) throws IOException, InterruptedException {
        Optional<String> obstacle =
                inspection.obstacleIn(lodging.inSetup(log, null, () -> upkeep.survey(old, heritage.store())));
        if (obstacle.isPresent()) {
            throw inDoubt("it is due to be replaced, but " + obstacle.get());
        }
    }

    private Evacuation evacuate(Sandbox sandbox) throws IOException, InterruptedException {
        JobSpec spec = new RunNetwork(lodging.assignment().request(), provider)
                .closedByDefault(ArchiveStep.spec(
                        sandbox.volume().orElseThrow(),
                        lodging.succession(log).turnOfEvacuation(),
                        archive().turn(),
                        heritage.settings()));
        log.confirm();
        return lodging.inSetup(
                log,
                "Saving the thread's files, to replace its sandbox",
                () -> Evacuation.by(sandbox.job(lodging.jobNames().of(Evacuation.JOB)), spec));
    }

    private void move(Note.Replacing replacing) {
        log.note(new Note.Placed(lodging.ownPlace(), null, null, upkeep.configuredBase(), replacing));
        log.status(StatusChange.to(RunStatus.PREPARING, "Replacing the thread's sandbox"));
    }

    private void stay(String reason, String why) {
        log.note(Note.Placed.at(old));
        log.note(new Note.Warned(
                "The thread's sandbox is due to be replaced: %s. It stays until a run finds all its files saved. %s"
                        .formatted(reason, Text.cap(masker.mask(why), MAX_CAUSE_CHARS))));
    }

    private Refusal inDoubt(String reason) {
        return new Refusal(
                ErrorCode.SETUP_FAILED,
                "The thread's sandbox %s was left untouched: %s. Every run of the thread fails so until an operator puts that right; or use a new `threadId`."
                        .formatted(old, reason));
    }
}
