package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.schemas.ArtifactPatterns;
import dev.reins.schemas.Changes;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Saves all that the agent changed in the journal. A failure is a warning: it must not hide how the run itself went. */
final class PatchStep {
    private static final String STEP = "patch";
    private static final String MARK_STEP = "mark";
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private PatchStep() {}

    /** Records how the workspace stands before the agent, unless the request itself says so. */
    static void markStart(RunContext run) throws IOException, InterruptedException {
        if (needsMark(run)
                && !WarmStart.isMarked(run.progress())
                && !run.progress().isPast(MARK_STEP)
                && run.progress().beganAt(AgentStep.STEP).isEmpty()) {
            String fresh = Boolean.toString(run.succession().inherited().isEmpty()
                    && run.request().workspace().setup().isEmpty());
            // An earlier turn's artifacts were in no patch, so a change to them belongs in none.
            List<String> patterns =
                    run.succession().inherited().isPresent() ? ArtifactPatterns.of(run.request()) : List.of();
            JobSpec spec = Steps.plainJob(
                    Scripts.matching("patch", List.of("mark", store(run), fresh), patterns), Map.of(), Map.of());
            Deadline deadline = Deadline.setup(run.request(), run.progress().startedAt());
            report(run, run.steps().job(new JobPlan(MARK_STEP, JobPlan.Role.SETUP, null, spec, deadline)));
        }
    }

    static void save(RunContext run) throws IOException, InterruptedException {
        Progress progress = run.progress();
        if (progress.statusOf(MARK_STEP).orElse(0) != 0 || progress.isPast(STEP)) {
            return;
        }
        if (progress.beganAt(STEP).isEmpty()
                && startedEmpty(run)
                && run.sandbox().isPlainlyEmpty()) {
            // There is nothing for a job to compare.
            run.steps().note(new Note.Began(STEP));
            run.steps().note(new Note.Ended(STEP, 0));
            return;
        }
        var deadline = new Deadline(
                progress.beganAt(STEP).orElseGet(Instant::now).plus(PATIENCE),
                ErrorCode.TIMEOUT.error(
                        "It took more than %d minutes. Have git ignore bulky files.".formatted(PATIENCE.toMinutes())));
        Salvage.unlessItFails(
                () -> report(run, run.steps().job(new JobPlan(STEP, JobPlan.Role.PATCH, null, spec(run), deadline))),
                why -> warnUnsaved(run, why));
        if (progress.patch().wasMasked()) {
            warnUnsaved(run, "A secret matches text that git itself wrote, so masking spoilt it. Use a longer secret.");
        }
    }

    /** Empty unless the patch is in the journal, whole. */
    static Optional<Changes> changes(Progress progress) {
        boolean whole = progress.statusOf(STEP).equals(Optional.of(0))
                && progress.stopOf(STEP).isEmpty()
                && !progress.patch().wasMasked();
        return whole ? Optional.of(progress.patch().changes()) : Optional.empty();
    }

    private static boolean needsMark(RunContext run) {
        RunRequest.Workspace workspace = run.request().workspace();
        return run.succession().inherited().isPresent()
                || workspace.source() != null
                || !workspace.setup().isEmpty();
    }

    private static boolean startedEmpty(RunContext run) {
        return !needsMark(run) && run.request().workspace().files().isEmpty();
    }

    private static JobSpec spec(RunContext run) {
        List<RunRequest.InlineFile> files = run.request().workspace().files();
        boolean marked = needsMark(run);
        boolean inline = !marked && !files.isEmpty();
        String from = marked ? "mark" : inline ? "stdin" : "empty";
        return new JobSpec(
                Scripts.matching(
                        "patch",
                        List.of("diff", store(run), from, "reins-" + UUID.randomUUID()),
                        ArtifactPatterns.of(run.request())),
                Map.of(),
                PatchInput.secrets(
                        run.credentials().givenToAgent(run.progress()).spellings()),
                inline ? PatchInput.startingFiles(files) : new byte[0],
                false,
                List.of(),
                Steps.MAX_OUTPUT_BYTES,
                Steps.STOP_GRACE,
                Restraints.NONE);
    }

    static String store(RunContext run) {
        return run.sandbox().home() + "/.reins/start";
    }

    /** Turns what the script has just said into warnings. */
    private static void report(RunContext run, int status) {
        String said = run.progress().setupTail();
        if (status != 0) {
            warnUnsaved(run, said.isEmpty() ? "Its job ended with exit status %d.".formatted(status) : said);
            return;
        }
        Scripts.warningsIn(said).forEach(run.steps()::warn);
        String byGit = said.lines()
                .filter(line -> !line.startsWith(Scripts.WHOLE_WARNING))
                .collect(Collectors.joining("\n"));
        if (!byGit.isEmpty()) {
            run.steps().warn("The patch may lack some files, since git said:\n" + byGit);
        }
    }

    private static void warnUnsaved(RunContext run, String why) {
        run.steps().warn("The patch was not saved. " + why);
    }
}
