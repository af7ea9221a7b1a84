package dev.reins.launcher.run;

import dev.reins.artifacts.ArtifactStore;
import dev.reins.launcher.artifacts.ArtifactSettings;
import dev.reins.launcher.artifacts.Courier;
import dev.reins.launcher.artifacts.Manifest;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.remote.Box;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ArtifactPatterns;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the files that {@code artifacts} names into the store. A fault fails a run that has not ended otherwise, and is else a warning. */
final class ArtifactStep {
    private static final Logger LOG = LoggerFactory.getLogger(ArtifactStep.class);
    private static final String LIST_STEP = "artifacts";
    private static final String KEEP_STEP = "keep";
    private static final Duration LIST_PATIENCE = Duration.ofMinutes(10);
    private static final Duration PATIENCE = Duration.ofMinutes(60);
    private static final int MAX_FAULTS_TOLD = 6;

    private final RunContext run;
    private final Progress progress;
    private final ArtifactSettings settings;
    private final String directory;
    private final List<RunError> faults = new ArrayList<>();

    private ArtifactStep(RunContext run) {
        this.run = run;
        this.progress = run.progress();
        this.settings = run.services().settings().artifacts();
        this.directory = run.sandbox().home() + "/.reins/artifacts";
    }

    static void keep(RunContext run) throws InterruptedException {
        if (!run.request().artifacts().isEmpty()
                && run.progress().beganAt(AgentStep.STEP).isPresent()
                && run.progress().statusOf(KEEP_STEP).isEmpty()) {
            new ArtifactStep(run).perform();
        }
    }

    /** For the run's last owner, whether or not it could reach the sandbox. Erasing the run removes them in any case. */
    static void dropDrafts(RunKey key, RunLog log, ArtifactStore store) {
        if (log.progress().statusOf(LIST_STEP).isPresent()) {
            log.confirm();
            try {
                store.dropDrafts(key);
            } catch (IOException | Refusal e) {
                LOG.warn("Run {} may have left unfinished uploads in {}: {}", key, store, e.toString());
            }
        }
    }

    private void perform() throws InterruptedException {
        try {
            list();
            transfer();
        } catch (Halt halt) {
            if (halt.error() != null) {
                faults.addFirst(halt.error());
            } else {
                run.steps()
                        .warn("Some artifacts were not kept, since a cancelled run gets %d s for that."
                                .formatted(Salvage.AFTER_CANCEL.toSeconds()));
                haltUnlessHalted(null);
            }
        } catch (IOException | Refusal e) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            run.steps().confirm();
            String why = e instanceof Refusal || e instanceof Box.Gone
                    ? e.getMessage()
                    : e + ". Check the store and the sandbox.";
            faults.addFirst((e instanceof Box.Gone ? ErrorCode.SANDBOX_LOST : ErrorCode.ARTIFACT_FAILED)
                    .error("The artifacts could not all be moved to %s. %s".formatted(settings.store(), why)));
        }
        tell();
        run.steps().note(new Note.Ended(KEEP_STEP, 0));
    }

    private void list() throws IOException, InterruptedException {
        List<String> arguments =
                List.of(directory, Integer.toString(Manifest.MAX_FILES), Long.toString(settings.maxBytes()));
        JobSpec spec = Steps.plainJob(
                Scripts.matching("artifacts", arguments, ArtifactPatterns.of(run.request())), Map.of(), Map.of());
        var announcement = StatusChange.to(RunStatus.RUNNING, "Keeping artifacts");
        Deadline deadline = deadline(run.steps().isCancelled() ? Salvage.AFTER_CANCEL : LIST_PATIENCE);
        int status = run.steps().job(new JobPlan(LIST_STEP, JobPlan.Role.ARCHIVE, announcement, spec, deadline));
        if (status != 0) {
            throw new Halt(ErrorCode.ARTIFACT_FAILED.error("The artifacts could not be listed: exit status %d.\n%s"
                    .formatted(status, progress.tailOf(LIST_STEP))
                    .strip()));
        }
    }

    private void transfer() throws IOException, InterruptedException {
        var salvage = new Salvage(run.steps(), deadline(PATIENCE));
        var courier = new Courier(
                run.key(), run.sandbox(), directory, settings, run.credentials().masker());
        Manifest manifest = salvage.persist(() -> courier.manifest(salvage.left()));
        manifest.warnings().forEach(run.steps()::warn);
        faults.addAll(manifest.faults());
        Set<Artifact> keptEarlier = Set.copyOf(progress.artifacts());
        for (Artifact file : manifest.files()) {
            if (!keptEarlier.contains(file)) {
                salvage.persist(() -> courier.deliver(file, salvage.left()))
                        .ifPresentOrElse(faults::add, () -> run.steps().note(new Note.Kept(List.of(file))));
            }
        }
    }

    private Deadline deadline(Duration patience) {
        return new Deadline(
                progress.beganAt(LIST_STEP).orElseGet(Instant::now).plus(patience),
                ErrorCode.ARTIFACT_FAILED.error(
                        "The artifacts were not all kept within %d s. Narrow `artifacts`, or check the store."
                                .formatted(patience.toSeconds())));
    }

    private void tell() {
        Masker masker = run.credentials().masker();
        for (RunError fault : faults.subList(0, Math.min(faults.size(), MAX_FAULTS_TOLD))) {
            if (!haltUnlessHalted(new RunError(fault.code(), masker.mask(fault.message()), fault.retryable()))) {
                run.steps().warn(fault.message());
            }
        }
        if (faults.size() > MAX_FAULTS_TOLD) {
            run.steps().warn("%d more artifacts were not kept.".formatted(faults.size() - MAX_FAULTS_TOLD));
        }
    }

    private boolean haltUnlessHalted(@Nullable RunError error) {
        boolean first = progress.halted().isEmpty();
        if (first) {
            run.steps().note(new Note.Halted(error));
        }
        return first;
    }
}
