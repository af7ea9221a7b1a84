package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.remote.Box;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Work of the launcher's own for a run, which ends with a cancel or a deadline. */
record Chores(RunLog log, Wishes wishes) {
    /** Does a chore on a thread of its own, so that a cancel or the deadline can cut it short. */
    <T> T await(@Nullable String detail, Deadline deadline, Steps.Chore<T> chore)
            throws IOException, InterruptedException {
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
        // A long copy would hold a virtual thread's carrier throughout.
        Thread thread = Thread.ofPlatform().daemon().start(LogContext.inherited(task));
        try {
            return task.get(deadline.left(Instant.now()).toMillis(), TimeUnit.MILLISECONDS);
        } catch (CancellationException e) {
            throw new Halt(null);
        } catch (TimeoutException e) {
            throw new Halt(deadline.error());
        } catch (ExecutionException e) {
            if (Outcomes.isDiskFull(e)) {
                throw new Halt(Outcomes.diskFull());
            } else if (e.getCause() instanceof Box.Gone gone) {
                throw gone;
            } else if (e.getCause() instanceof SandboxRefusal refusal) {
                throw refusal;
            }
            throw e.getCause() instanceof Refusal refusal
                    ? refusal
                    : new Refusal(
                            ErrorCode.SETUP_FAILED,
                            requireNonNullElse(requireNonNull(e.getCause()).getMessage(), e.toString()));
        } finally {
            task.cancel(true);
            // So that it writes nothing into a sandbox that is being removed.
            thread.join(Steps.STOP_GRACE);
        }
    }

    void haltIfOver(Deadline deadline) {
        if (wishes.cancelled()) {
            throw new Halt(null);
        } else if (deadline.isDue(Instant.now())) {
            throw new Halt(deadline.error());
        }
    }
}
