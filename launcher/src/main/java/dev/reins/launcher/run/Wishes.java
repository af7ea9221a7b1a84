package dev.reins.launcher.run;

import dev.reins.schemas.Assignment;
import dev.reins.schemas.RunError;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the scheduler wants of a run, handed from the launcher's thread to the run's own. */
final class Wishes {
    private volatile Assignment assignment;
    private volatile Runnable wake = () -> {};
    private volatile @Nullable RunError objection;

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

    /** From a thread that watches the agent, and finds that it can get nowhere. */
    void object(RunError error) {
        objection = error;
        wake.run();
    }

    Optional<RunError> objection() {
        return Optional.ofNullable(objection);
    }
}
