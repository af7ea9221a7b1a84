package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Sandbox;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Takes a run through steps, each at most once across all its owners. One that has ended is not done again. */
final class Steps {
    static final long MAX_OUTPUT_BYTES = 1L << 30;
    static final Duration STOP_GRACE = Duration.ofSeconds(5);

    private final RunLog log;
    private final Sandbox sandbox;
    private final Wishes wishes;
    private final Masker masker;

    /** Work of the launcher's own, which may be interrupted and repeated. */
    @FunctionalInterface
    interface Chore<T> {
        T run() throws IOException, InterruptedException;
    }

    @FunctionalInterface
    interface Change {
        void make() throws IOException, InterruptedException;
    }

    static JobSpec plainJob(List<String> argv, Map<String, String> env, Map<String, String> secrets) {
        return new JobSpec(argv, env, secrets, new byte[0], false, List.of(), MAX_OUTPUT_BYTES, STOP_GRACE);
    }

    Steps(RunLog log, Sandbox sandbox, Wishes wishes, Masker masker) {
        this.log = log;
        this.sandbox = sandbox;
        this.wishes = wishes;
        this.masker = masker;
    }

    /** A change to the sandbox's files that the launcher makes itself. */
    void change(String step, @Nullable String detail, Deadline deadline, Change change)
            throws IOException, InterruptedException {
        if (log.progress().statusOf(step).isEmpty()) {
            await(detail, deadline, () -> {
                change.make();
                return step;
            });
            log.note(new Note.Ended(step, 0));
        }
    }

    /** Does a chore on a thread of its own, so that a cancel or the deadline can cut it short. */
    <T> T await(@Nullable String detail, Deadline deadline, Chore<T> chore) throws IOException, InterruptedException {
        haltIfOver(deadline);
        if (detail != null) {
            log.status(StatusChange.to(RunStatus.PREPARING, detail));
        }
        var task = new FutureTask<>(chore::run);
        wishes.onChange(() -> {
            if (wishes.cancelled()) {
                task.cancel(true);
            }
        });
        haltIfOver(deadline);
        Thread thread = Thread.startVirtualThread(task);
        try {
            return task.get(deadline.left(Instant.now()).toMillis(), TimeUnit.MILLISECONDS);
        } catch (CancellationException e) {
            throw new Halt(null);
        } catch (TimeoutException e) {
            throw new Halt(deadline.error());
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Refusal refusal
                    ? refusal
                    : new Refusal(
                            ErrorCode.SETUP_FAILED,
                            requireNonNullElse(requireNonNull(e.getCause()).getMessage(), e.toString()));
        } finally {
            task.cancel(true);
            // So that it writes nothing into a sandbox that is being removed.
            thread.join(STOP_GRACE);
        }
    }

    /**
     * Runs a job to its end, or takes it over, journaling its output. Returns its exit status.
     *
     * @param announcement journaled as the job begins
     * @param isAgent whether its lines are the agent's own rather than {@code setup} lines
     */
    int job(String step, StatusChange announcement, JobSpec spec, boolean isAgent, Deadline deadline)
            throws IOException, InterruptedException {
        Progress progress = log.progress();
        if (progress.statusOf(step).isEmpty()) {
            if (!progress.isLatest(step)) {
                haltIfOver(deadline);
                log.status(announcement);
                log.note(new Note.Began(step));
            }
            log.confirm();
            Job job = sandbox.job(step);
            var watch = new JobWatch(log, job, wishes, masker, isAgent, deadline);
            log.note(new Note.Ended(step, watch.startAndFollow(spec)));
        }
        if (progress.stopping().isPresent() && progress.isLatest(step)) {
            throw new Halt(progress.stopping().get().error());
        }
        return progress.statusOf(step).orElseThrow();
    }

    private void haltIfOver(Deadline deadline) {
        if (wishes.cancelled()) {
            throw new Halt(null);
        } else if (deadline.isDue(Instant.now())) {
            throw new Halt(deadline.error());
        }
    }
}
