package dev.reins.launcher.run;

import static java.util.Objects.requireNonNullElse;

import dev.reins.harnesses.Turn.Verdict;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import org.jspecify.annotations.Nullable;

/** A run's final entry, from its progress. */
final class Outcomes {
    private Outcomes() {}

    /** The agent ran to its own end. */
    static StatusChange ofAgent(Progress progress) {
        RunError error = progress.turn()
                .verdict(progress.statusOf(AgentStep.STEP).orElseThrow())
                .error();
        return withWorkSoFar(progress, error == null ? RunStatus.SUCCEEDED : RunStatus.FAILED, error);
    }

    /** The run was cut short: by the error or, if there is none, by a cancel. */
    static StatusChange halted(Progress progress, @Nullable RunError error) {
        return withWorkSoFar(progress, error == null ? RunStatus.CANCELLED : RunStatus.FAILED, error);
    }

    private static StatusChange withWorkSoFar(Progress progress, RunStatus status, @Nullable RunError error) {
        Integer exitCode = progress.statusOf(AgentStep.STEP).orElse(null);
        Verdict work = progress.turn().verdict(requireNonNullElse(exitCode, 0));
        return new StatusChange(status, null, exitCode, work.result(), work.usage(), error, work.warnings());
    }
}
