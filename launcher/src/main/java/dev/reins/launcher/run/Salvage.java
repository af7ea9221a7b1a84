package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Does the chores that save a run's work: again if they fail, and for a while even after a cancel. */
final class Salvage {
    static final Duration AFTER_CANCEL = Duration.ofSeconds(30);
    private static final Duration OUTAGE_PATIENCE = Duration.ofMinutes(2);
    private static final Retry RETRY = new Retry(Duration.ofMillis(100), Duration.ofSeconds(5));

    /** How soon a cancel is noticed. */
    private static final Duration GLANCE = Duration.ofSeconds(1);

    private final Steps steps;
    private final Deadline deadline;
    private Instant cancelTakesHold = Instant.MAX;

    Salvage(Steps steps, Deadline deadline) {
        this.steps = steps;
        this.deadline = deadline;
    }

    /** For a job that saves work and whose failure is only a warning. */
    static void unlessItFails(Steps.Change job, Consumer<String> warn) throws IOException, InterruptedException {
        try {
            job.make();
        } catch (Halt halt) {
            warn.accept(requireNonNull(halt.error()).message());
        } catch (IOException e) {
            if (Thread.currentThread().isInterrupted() || e instanceof InterruptedIOException) {
                throw e;
            }
            warn.accept(e.toString());
        }
    }

    Duration left() {
        return deadline.left(Instant.now());
    }

    <T> T persist(Steps.Chore<T> chore) throws IOException, InterruptedException {
        return RETRY.persist(() -> once(chore), (failure, failingFor, pause) -> {
            // The failure may be that of an owner whose sandbox has been taken.
            steps.confirm();
            if (failingFor.compareTo(OUTAGE_PATIENCE) > 0 || isLasting(failure)) {
                throw failure;
            }
            LockSupport.parkNanos(pause.toNanos());
        });
    }

    private static boolean isLasting(IOException failure) {
        return failure instanceof Box.Gone
                || failure instanceof Download.Unreadable
                || failure instanceof AccessDeniedException
                || Outcomes.isDiskFull(failure);
    }

    private <T> T once(Steps.Chore<T> chore) throws IOException, InterruptedException {
        haltIfOver();
        var task = new FutureTask<>(chore::run);
        // A long copy would hold a virtual thread's carrier throughout.
        Thread thread = Thread.ofPlatform().daemon().start(LogContext.inherited(task));
        try {
            while (!thread.join(GLANCE)) {
                haltIfOver();
            }
            return task.get();
        } catch (ExecutionException e) {
            switch (e.getCause()) {
                case IOException failure -> throw failure;
                case RuntimeException failure -> throw failure;
                case null, default -> throw new IllegalStateException(e);
            }
        } finally {
            task.cancel(true);
            thread.join(Steps.STOP_GRACE);
        }
    }

    private void haltIfOver() {
        Instant now = Instant.now();
        if (steps.isCancelled()) {
            cancelTakesHold = Collections.min(List.of(cancelTakesHold, now.plus(AFTER_CANCEL)));
        }
        if (now.isAfter(cancelTakesHold)) {
            throw new Halt(null);
        } else if (deadline.isDue(now)) {
            throw new Halt(deadline.error());
        }
    }
}
