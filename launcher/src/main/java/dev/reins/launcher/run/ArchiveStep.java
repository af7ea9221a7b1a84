package dev.reins.launcher.run;

import dev.reins.sandboxes.JobSpec;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Stores a thread's files and conversation on its volume. A failure is a warning: the sandbox still has them. */
final class ArchiveStep {
    static final String STEP = "archive";
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Pattern SAVED = Pattern.compile("checksum ([0-9a-f]{64})\\z");

    private ArchiveStep() {}

    static void save(RunContext run) throws IOException, InterruptedException {
        Optional<String> volume = run.sandbox().volume();
        if (volume.isEmpty() || !run.succession().hasWorkToSave()) {
            return;
        }
        Progress progress = run.progress();
        var deadline = new Deadline(
                progress.beganAt(STEP).orElseGet(Instant::now).plus(PATIENCE),
                ErrorCode.TIMEOUT.error(
                        "It took more than %d minutes. Remove bulky files.".formatted(PATIENCE.toMinutes())));
        Salvage.unlessItFails(
                () -> {
                    int status = run.steps()
                            .job(new JobPlan(STEP, JobPlan.Role.ARCHIVE, null, spec(run, volume.get()), deadline));
                    if (checksum(progress).isPresent()) {
                        omissions(progress).forEach(run.steps()::warn);
                    } else {
                        warnUnsaved(
                                run,
                                "Its job ended with exit status %d.\n%s"
                                        .formatted(status, progress.tailOf(STEP))
                                        .strip());
                    }
                },
                why -> warnUnsaved(run, why));
    }

    /** Empty unless this run's archive is stored, and was read back whole. */
    static Optional<String> checksum(Progress progress) {
        return progress.statusOf(STEP).equals(Optional.of(0))
                        && progress.stopOf(STEP).isEmpty()
                ? checksumIn(progress.tailOf(STEP))
                : Optional.empty();
    }

    static Optional<String> checksumIn(String said) {
        return SAVED.matcher(said).results().findFirst().map(match -> match.group(1));
    }

    /** Warnings of files that this run's archive lacks. */
    static List<String> omissions(Progress progress) {
        return Scripts.warningsIn(progress.tailOf(STEP));
    }

    /** The inherited archive stays, since it is the thread's until this run has been reported. */
    private static JobSpec spec(RunContext run, String volume) {
        Succession succession = run.succession();
        int inherited =
                succession.handedDownArchive().map(Heritage.Archive::turn).orElse(0);
        return spec(volume, succession.turn(), inherited, succession.settings());
    }

    static JobSpec spec(String volume, int turn, int keptTurn, List<String> settings) {
        String[] arguments = Stream.concat(
                        Stream.of("save", volume, Integer.toString(turn), Integer.toString(keptTurn)),
                        settings.stream())
                .toArray(String[]::new);
        return Steps.plainJob(Scripts.argv("archive", arguments), Map.of(), Map.of());
    }

    private static void warnUnsaved(RunContext run, String why) {
        run.steps()
                .warn("The thread's files were not saved, so this run's work lasts only as long as the sandbox. "
                        + why);
    }
}
