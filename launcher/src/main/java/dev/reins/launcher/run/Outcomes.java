package dev.reins.launcher.run;

import dev.reins.harnesses.Turn;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.Usage;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's verdict and final entry, from its progress. */
final class Outcomes {
    private Outcomes() {}

    /** Why an agent that has ended did not succeed. */
    static Optional<RunError> ofAgent(Progress progress) {
        AgentProgress agent = progress.agent();
        return agent.breach()
                .or(() -> Optional.ofNullable(
                        agent.verdict(exitCode(progress).orElse(0)).error()))
                .or(() -> agent.docket().open().stream().findFirst().map(Outcomes::unanswered));
    }

    static StatusChange last(Progress progress, Succession succession) {
        RunError error = progress.halted().map(Note.Halted::error).orElse(null);
        RunStatus status = progress.halted().isEmpty()
                ? RunStatus.SUCCEEDED
                : error == null ? RunStatus.CANCELLED : RunStatus.FAILED;
        Turn.Verdict work = progress.agent().verdict(0);

        return new StatusChange(
                status,
                null,
                List.of(),
                exitCode(progress).orElse(null),
                work.result(),
                usage(progress, succession.ownUsage()),
                PatchStep.changes(progress).orElse(null),
                progress.output().orElse(null),
                progress.published().orElse(null),
                progress.artifacts(),
                error,
                Stream.of(succession.warnings(), work.warnings(), progress.warnings(), PublishStep.doubts(progress))
                        .flatMap(List::stream)
                        .toList());
    }

    /** The meter's count is the better one, but has no cost where there are no prices. */
    private static @Nullable Usage usage(Progress progress, @Nullable Usage agents) {
        return progress.metered()
                .map(meter -> meter.costUsd() == null && agents != null
                        ? new Usage(meter.inputTokens(), meter.outputTokens(), agents.costUsd())
                        : meter)
                .orElse(agents);
    }

    static RunError diskFull() {
        return ErrorCode.DISK_FULL.error(
                "The launcher's disk is full. Free some space where it keeps its sandboxes, and submit the run again with a new runId.");
    }

    /** Java, like the host's programs, tells of ENOSPC only in words. */
    static boolean isDiskFull(Throwable failure) {
        return String.valueOf(failure.getMessage()).contains("No space left on device");
    }

    /** None for an agent that was stopped after its end, whose status tells only of our signal. */
    private static Optional<Integer> exitCode(Progress progress) {
        return progress.stopOf(AgentStep.STEP)
                        .filter(Note.Stopping::afterItsEnd)
                        .isPresent()
                ? Optional.empty()
                : progress.statusOf(AgentStep.STEP);
    }

    private static RunError unanswered(Ruling ruling) {
        return ErrorCode.PERMISSION_DENIED.error(
                "The agent stopped waiting for approval %s, so this never ran: %s\nAnswer sooner, or allow the command in the policy."
                        .formatted(ruling.approvalId(), ruling.command()));
    }
}
