package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunError;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts one job or takes it over, journals its output, and stops it when the run must end. */
final class JobWatch {
    /** A bound on the time that a flood of short lines takes to journal, as bytes are on the space. */
    static final long MAX_ENTRIES = 10_000_000;

    private static final Duration STOP_PATIENCE = Steps.STOP_GRACE.plusSeconds(30);
    /** How soon a failed send is noticed while the job is silent. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final RunLog log;
    private final Progress progress;
    private final Job job;
    private final JobPlan plan;
    private final Wishes wishes;
    private final @Nullable Attendant attendant;
    private final LineSplitter stdout;
    private final LineSplitter stderr;
    private Instant giveUpAt = Instant.MAX;

    JobWatch(RunLog log, Job job, JobPlan plan, Wishes wishes, Masker masker, @Nullable Attendant attendant) {
        this.log = log;
        this.progress = log.progress();
        this.job = job;
        this.plan = plan;
        this.wishes = wishes;
        this.attendant = attendant;
        stdout = splitter(masker, Spool.Channel.STDOUT, progress.stdoutOffset());
        stderr = splitter(masker, Spool.Channel.STDERR, progress.stderrOffset());
    }

    private LineSplitter splitter(Masker masker, Spool.Channel channel, long offset) {
        String kind = plan.role().kindOf(channel);
        LineSplitter.Sink journal = (piece, more, after) -> log.output(kind, channel, piece, more, after);
        Harness harness = progress.agent().harness();
        boolean maySpreadSecrets = kind.equals(Entry.STDOUT)
                && harness.streamsText()
                && !masker.plainSecrets().isEmpty();
        return new LineSplitter(
                offset,
                masker,
                maySpreadSecrets ? new FragmentMasker(masker.plainSecrets(), harness, journal) : journal);
    }

    int startAndFollow() throws IOException, InterruptedException {
        if (progress.stopping().isPresent()) {
            signalStop();
        } else if (!stopIf(reasonToStop())) {
            job.start(plan.spec());
        }
        try (Spool spool = job.follow(progress.stdoutOffset(), progress.stderrOffset())) {
            wishes.onChange(spool::wake);
            while (true) {
                stopIf(reasonToStop());
                boolean owesMore = progress.stopping().isEmpty() && attend();
                switch (spool.next(owesMore ? Duration.ZERO : patience())) {
                    case Spool.Output output -> journal(output);
                    case Spool.Question question -> requireNonNull(attendant).onQuestion(question);
                    case Spool.Quiet _ -> onQuiet();
                    case Spool.Exited exited -> {
                        finishLines();
                        if (progress.stopping().isEmpty()) {
                            faultOf(exited).map(Note.Stopping::because).ifPresent(log::note);
                        }
                        return exited.status();
                    }
                    case Spool.Lost lost -> throw lost(lost.cause());
                }
            }
        }
    }

    private Optional<RunError> faultOf(Spool.Exited exited) {
        if (exited.cut() == Spool.Cut.DISK_FULL) {
            return Optional.of(Outcomes.diskFull());
        } else if (exited.cut() == Spool.Cut.AT_BOUND || isFlooded()) {
            return Optional.of(outputLimit());
        } else if (exited.outOfMemory()) {
            return Optional.of(ErrorCode.OUT_OF_MEMORY.error(
                    "The step '%s' was killed because the sandbox ran out of memory. Give it more (providers.docker.memoryMiB, or a larger Daytona snapshot), or have it use less."
                            .formatted(plan.step())));
        }
        return Optional.empty();
    }

    private boolean attend() throws IOException {
        try {
            return attendant != null && attendant.attend();
        } catch (Refusal unanswerable) {
            stopIf(Optional.of(Note.Stopping.because(unanswerable.code().error(unanswerable.getMessage()))));
            return false;
        }
    }

    private void journal(Spool.Output output) {
        if (!isFlooded()) {
            (output.channel() == Spool.Channel.STDOUT ? stdout : stderr).feed(output.bytes());
        }
    }

    private boolean isFlooded() {
        return progress.entriesOfJob() > MAX_ENTRIES;
    }

    /** Silence is judged only here, once the spool is drained: it may have been Kafka or a launcher that was slow. */
    private void onQuiet() throws IOException {
        log.check();
        Instant now = Instant.now();
        if (now.isAfter(giveUpAt)) {
            throw lost("Its processes did not end within %d s of being stopped.".formatted(STOP_PATIENCE.toSeconds()));
        }
        stopIf(alarm().filter(alarm -> !now.isBefore(alarm.at())).map(Pulse.Alarm::stop));
    }

    private Optional<Pulse.Alarm> alarm() {
        return attendant == null ? Optional.empty() : progress.agent().alarm(attendant.promptedAt());
    }

    private Optional<Note.Stopping> reasonToStop() throws IOException, InterruptedException {
        if (plan.role().isCancellable() && wishes.cancelled()) {
            return Optional.of(Note.Stopping.CANCELLED);
        } else if (plan.deadline().isDue(Instant.now())) {
            return Optional.of(Note.Stopping.because(plan.deadline().error()));
        } else if (isFlooded()) {
            return Optional.of(Note.Stopping.because(outputLimit()));
        }
        return attendant == null
                ? Optional.empty()
                : attendant
                        .overspending()
                        .or(progress.agent()::breach)
                        .or(this::objection)
                        .map(Note.Stopping::because);
    }

    private Optional<RunError> objection() {
        return wishes.objection().filter(_ -> !progress.agent().session().modelHasAnswered());
    }

    /** A job that has exited is never stopped: it may have done so in time, while Kafka or its launcher was down. */
    private boolean stopIf(Optional<Note.Stopping> reason) throws IOException {
        if (reason.isEmpty() || progress.stopping().isPresent() || job.hasExited()) {
            return false;
        }
        log.note(reason.get());
        log.confirm();
        signalStop();
        return true;
    }

    private void signalStop() throws IOException {
        job.stop();
        giveUpAt = Instant.now().plus(STOP_PATIENCE);
    }

    private Duration patience() {
        if (progress.stopping().isPresent()) {
            return LONGEST_WAIT;
        }
        Instant now = Instant.now();
        Instant alarm = alarm().map(Pulse.Alarm::at).orElse(Instant.MAX);
        Duration longest = attendant != null && attendant.isMetered() ? MeterWatch.INTERVAL : LONGEST_WAIT;
        Instant wake =
                Collections.min(List.of(now.plus(longest), plan.deadline().at(), alarm));
        return wake.isAfter(now) ? Duration.between(now, wake) : Duration.ZERO;
    }

    private void finishLines() {
        stdout.finish();
        stderr.finish();
    }

    private Halt lost(String cause) {
        finishLines();
        return progress.stopping()
                .flatMap(Note.Stopping::halt)
                .orElseGet(() -> new Halt(ErrorCode.SANDBOX_LOST.error(
                        "The sandbox was lost. %s Submit the run again with a new runId.".formatted(cause))));
    }

    private static RunError outputLimit() {
        return ErrorCode.OUTPUT_LIMIT.error(
                "The run printed more than 1 GiB or 10 million lines. Send bulk output to a file.");
    }
}
