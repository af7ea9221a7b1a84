package dev.reins.launcher.run;

import dev.reins.schemas.Assignment;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.StatusChange;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** What an owner does for a run whose sandbox it cannot reach. */
final class StandIn {
    private static final String GONE = "Its launcher is gone.";
    private static final String NOTICE = GONE + " Waiting up to ten minutes for one that can reach its sandbox";
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private StandIn() {}

    /** Whether the run could start afresh on any host. */
    static boolean canMove(Assignment assignment, Progress progress) {
        return assignment.reach() == Assignment.Reach.AWAY
                && !assignment.cancelled()
                && progress.place().isEmpty()
                && assignment.lineage().heritage() == null;
    }

    /** Returns once the run is halted. Until then the scheduler may give it to a better owner, which interrupts this. */
    static void awaitVerdict(Assignment assignment, RunLog log, Wishes wishes) throws InterruptedException {
        Progress progress = log.progress();
        if (assignment.reach() == Assignment.Reach.AWAY) {
            if (!NOTICE.equals(progress.status().detail())) {
                log.status(progress.status().withDetail(NOTICE));
            }
            var changed = new Semaphore(0);
            wishes.onChange(changed::release);
            while (!wishes.cancelled()) {
                log.check();
                var _ = changed.tryAcquire(LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS);
            }
        }
        if (progress.halted().isEmpty()) {
            log.note(
                    new Note.Halted(
                            wishes.cancelled()
                                    ? null
                                    : ErrorCode.SANDBOX_LOST.error(
                                            "No launcher that can reach the run's sandbox came back within ten minutes. Submit the run again with a new runId.")));
        }
    }

    /** For an owner that can reach the sandbox. */
    static void retract(RunLog log) {
        StatusChange status = log.progress().status();
        if (status.detail() != null && status.detail().startsWith(GONE)) {
            log.status(status.withDetail(null));
        }
    }
}
