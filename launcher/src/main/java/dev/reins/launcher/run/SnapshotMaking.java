package dev.reins.launcher.run;

import dev.reins.harnesses.Harnesses;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.snapshots.SnapshotKeeper;
import dev.reins.launcher.snapshots.SnapshotName;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps around a setup by which a run leaves a snapshot. One that fails costs the snapshot, never the run. */
final class SnapshotMaking {
    private static final String SURVEY = "survey";
    private static final String VERIFY = "verify";
    private static final String SEAL = "seal";
    private static final String SAVE = "snapshot";
    private static final String UNSEAL = "unseal";
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final RunContext run;
    private final Preparation preparation;
    private final Progress progress;
    private final SnapshotRecipe recipe;
    private final SnapshotKeeper keeper;
    private final SnapshotName name;

    private SnapshotMaking(RunContext run, SnapshotName name) {
        this.run = run;
        this.preparation = new Preparation(run);
        this.progress = run.progress();
        this.recipe = run.recipe();
        this.keeper = run.services().snapshots();
        this.name = name;
    }

    static Optional<SnapshotMaking> of(RunContext run) {
        return run.progress().snapshotToSave().flatMap(SnapshotName::parse).map(name -> new SnapshotMaking(run, name));
    }

    /** Fetches the source between two looks at it, so that the snapshot is known to be of the state that it claims. */
    void around(Steps.Change fetch) throws IOException, InterruptedException {
        job(SURVEY, recipe.job("survey"));
        fetch.make();
        if (recipe.asksFromSandbox()) {
            job(VERIFY, recipe.job("verify"));
        } else if (progress.statusOf(VERIFY).isEmpty()) {
            boolean same = run.steps().await(null, preparation.deadline(), this::hasSameName);
            run.steps().note(new Note.Ended(VERIFY, same ? 0 : 1));
        }
    }

    /** After the last setup command, and before anything of this run's own is put in the sandbox. */
    void finish() throws IOException, InterruptedException {
        if (progress.statusOf(SAVE).isEmpty()) {
            boolean saved = hasPassed(SURVEY) && hasPassed(VERIFY) && seal() && save();
            run.steps().note(new Note.Ended(SAVE, saved ? 0 : 1));
            keeper.makers().recordOutcome(name, saved);
            keeper.sweepSoon();
        }
        keeper.makers().release(run.key());
        // A save that was given up may yet go through. Without the seal, no run would start from it.
        preparation.require(
                UNSEAL, "Finishing the setup", recipe.job("unseal"), "Have the setup leave ~/.reins as it is.");
    }

    private boolean hasSameName() throws InterruptedException {
        try {
            return recipe.name().line().equals(name.line());
        } catch (IOException | Refusal _) {
            return false;
        }
    }

    private boolean seal() throws IOException, InterruptedException {
        var secrets = new Masker(List.copyOf(run.credentials().variables().values()));
        String[] skillDirectories = Harnesses.skillsDirectories().toArray(String[]::new);
        JobSpec spec = Steps.plainJob(
                Scripts.argv("seal", skillDirectories), Map.of(), PatchInput.secrets(secrets.spellings()));
        return hasPassed(SEAL)
                || offTheClock(SEAL, deadline -> {
                    if (run.steps()
                                    .job(new JobPlan(
                                            SEAL,
                                            JobPlan.Role.SETUP,
                                            StatusChange.to(RunStatus.PREPARING, "Saving a snapshot of the setup"),
                                            spec,
                                            deadline))
                            != 0) {
                        throw new Refusal(ErrorCode.SETUP_FAILED, progress.setupTail());
                    }
                });
    }

    private boolean save() throws IOException, InterruptedException {
        PatchStep.markStart(run);
        // Where a harness is on the sandbox's own disk, this spares each warm run its upload.
        new AgentStep(run).supplyHarness();
        return offTheClock(
                SAVE,
                deadline -> run.steps().await(null, deadline, () -> {
                    Snapshots snapshots = recipe.snapshots();
                    snapshots.save(progress.place().orElseThrow(), recipe.token(), name.toString());
                    long bytes = snapshots
                            .find(name.toString())
                            .map(Snapshots.Saved::bytes)
                            .orElse(0L);
                    if (bytes > run.services().settings().snapshots().maxBytes()) {
                        snapshots.delete(name.toString());
                        throw new IOException(
                                "Its %d MB are more than snapshots.maxGigabytes in the configuration allows."
                                        .formatted(bytes / 1_000_000));
                    }
                    return name;
                }));
    }

    private interface Work {
        void within(Deadline deadline) throws IOException, InterruptedException;
    }

    /** Does work that counts towards none of the run's limits, and warns if it fails. */
    private boolean offTheClock(String step, Work work) throws IOException, InterruptedException {
        Instant began = Instant.now();
        String failure = null;
        try {
            work.within(new Deadline(
                    progress.beganAt(step).orElse(began).plus(PATIENCE),
                    ErrorCode.SETUP_TIMEOUT.error("It took more than %d minutes.".formatted(PATIENCE.toMinutes()))));
        } catch (Refusal refusal) {
            failure = refusal.getMessage();
        } catch (Halt halt) {
            if (halt.error() == null || progress.hasUnendedJob()) {
                throw halt;
            }
            failure = halt.error().message();
        }
        run.steps().note(new Note.Excused(Duration.between(began, Instant.now()).toMillis()));
        if (failure != null) {
            run.steps().warn("No snapshot of the setup was saved, so the next run will repeat it. " + failure);
        }
        return failure == null;
    }

    private boolean hasPassed(String step) {
        return progress.statusOf(step).equals(Optional.of(0))
                && progress.stopOf(step).isEmpty();
    }

    private void job(String step, JobSpec spec) throws IOException, InterruptedException {
        run.steps().job(new JobPlan(step, JobPlan.Role.SETUP, null, spec, preparation.deadline()));
    }
}
