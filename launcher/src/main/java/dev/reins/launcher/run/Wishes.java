package dev.reins.launcher.run;

import dev.reins.schemas.Assignment;
import java.util.Optional;
import java.util.stream.Stream;

/** What the scheduler wants of a run, handed from the launcher's thread to the run's own. */
final class Wishes {
    private volatile Assignment assignment;
    private volatile Runnable wake = () -> {};

    Wishes(Assignment assignment) {
        this.assignment = assignment;
    }

    void update(Assignment latest) {
        assignment = latest;
        wake.run();
    }

    /** Sets how to end the run's current wait. The caller looks at the wishes after this, and so misses no change. */
    void onChange(Runnable endWait) {
        wake = endWait;
    }

    Optional<Boolean> answerTo(String approvalId) {
        return assignment.answerTo(approvalId);
    }

    Stream<String> answeredIds() {
        return assignment.answers().stream().map(Assignment.Answer::approvalId);
    }

    boolean cancelled() {
        return assignment.cancelled();
    }
}
