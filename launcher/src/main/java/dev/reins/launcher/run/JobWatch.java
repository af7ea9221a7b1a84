package dev.reins.launcher.run;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Entry;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;

/** Starts one job or takes it over, journals its output, and stops it when the run must end. */
final class JobWatch {
    /** A bound on the time that a flood of short lines takes to journal, as bytes are on the space. */
    static final long MAX_ENTRIES = 10_000_000;

    private static final Duration STOP_PATIENCE = Steps.STOP_GRACE.plusSeconds(30);
    /** How soon a failed send is noticed while the job is silent. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final RunLog log;
    private final Job job;
    private final Wishes wishes;
    private final Deadline deadline;
    private final LineSplitter stdout;
    private final LineSplitter stderr;
    private Instant giveUpAt = Instant.MAX;

    JobWatch(RunLog log, Job job, Wishes wishes, Masker masker, boolean isAgent, Deadline deadline) {
        this.log = log;
        this.job = job;
        this.wishes = wishes;
        this.deadline = deadline;
        stdout = splitter(
                log,
                masker,
                isAgent ? Entry.STDOUT : Entry.SETUP,
                Spool.Channel.STDOUT,
                log.progress().stdoutOffset());
        stderr = splitter(
                log,
                masker,
                isAgent ? Entry.STDERR : Entry.SETUP,
                Spool.Channel.STDERR,
                log.progress().stderrOffset());
    }

    private static LineSplitter splitter(RunLog log, Masker masker, String kind, Spool.Channel channel, long offset) {
        return new LineSplitter(offset, masker, (piece, more, after) -> log.output(kind, channel, piece, more, after));
    }

    int startAndFollow(JobSpec spec) throws IOException, InterruptedException {
        if (log.progress().stopping().isPresent()) {
            signalStop();
        } else if (!stopIfDue()) {
            job.start(spec);
        }
        try (Spool spool =
                job.follow(log.progress().stdoutOffset(), log.progress().stderrOffset())) {
            wishes.onChange(spool::wake);
            while (true) {
                stopIfDue();
                switch (spool.next(patience())) {
                    case Spool.Output output -> journal(output);
                    case Spool.Quiet _ -> onQuiet();
                    case Spool.Exited exited -> {
                        finishLines();
                        if (exited.outputCut() && log.progress().stopping().isEmpty()) {
                            throw new Halt(outputLimit());
                        }
                        return exited.status();
                    }
                    case Spool.Lost lost -> throw lost(lost.cause());
                }
            }
        }
    }

    private void journal(Spool.Output output) {
        (output.channel() == Spool.Channel.STDOUT ? stdout : stderr).feed(output.bytes());
        if (log.progress().entries() > MAX_ENTRIES) {
            throw new Halt(outputLimit());
        }
    }

    private void onQuiet() {
        log.check();
        if (Instant.now().isAfter(giveUpAt)) {
            throw lost("Its processes did not end within %d s of being stopped.".formatted(STOP_PATIENCE.toSeconds()));
        }
    }

    /** A job that has exited is never stopped: it may have done so in time, while Kafka or its launcher was down. */
    private boolean stopIfDue() throws IOException {
        boolean cancelled = wishes.cancelled();
        if (log.progress().stopping().isPresent() || !(cancelled || deadline.isDue(Instant.now())) || job.hasExited()) {
            return false;
        }
        log.note(new Note.Stopping(cancelled ? null : deadline.error()));
        log.confirm();
        signalStop();
        return true;
    }

    private void signalStop() throws IOException {
        job.stop();
        giveUpAt = Instant.now().plus(STOP_PATIENCE);
    }

    private Duration patience() {
        Duration left = log.progress().stopping().isPresent() ? LONGEST_WAIT : deadline.left(Instant.now());
        return left.compareTo(LONGEST_WAIT) < 0 ? left : LONGEST_WAIT;
    }

    private void finishLines() {
        stdout.finish();
        stderr.finish();
    }

    private Halt lost(String cause) {
        finishLines();
        return new Halt(
                log.progress().stopping().isPresent()
                        ? log.progress().stopping().get().error()
                        : ErrorCode.SANDBOX_LOST.error(
                                "The sandbox was lost. %s Submit the run again with a new runId.".formatted(cause)));
    }

    private static RunError outputLimit() {
        return ErrorCode.OUTPUT_LIMIT.error(
                "The run printed more than 1 GiB or 10 million lines, or the launcher's disk is full. Send bulk output to a file, or free some space.");
    }
}
