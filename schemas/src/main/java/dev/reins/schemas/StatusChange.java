package dev.reins.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text of a {@code status} entry. The final one carries the run's outcome.
 *
 * @param detail what the run is busy with, for people
 * @param approvals those that a waiting run waits for
 */
public record StatusChange(
        RunStatus status,
        @Nullable String detail,
        List<Approval> approvals,
        @Nullable Integer exitCode,
        @Nullable String result,
        @Nullable Usage usage,
        @Nullable Changes changes,
        @Nullable JsonNode output,
        @Nullable Published published,
        List<Artifact> artifacts,
        @Nullable RunError error,
        List<String> warnings) {

    public static StatusChange to(RunStatus status, @Nullable String detail) {
        return new StatusChange(
                status, detail, List.of(), null, null, null, null, null, null, List.of(), null, List.of());
    }

    /** Running again, if there are none. */
    public static StatusChange waitingFor(List<Approval> approvals) {
        RunStatus status = approvals.isEmpty() ? RunStatus.RUNNING : RunStatus.WAITING;
        return new StatusChange(
                status, null, approvals, null, null, null, null, null, null, List.of(), null, List.of());
    }

    public StatusChange withDetail(@Nullable String text) {
        return new StatusChange(
                status, text, approvals, exitCode, result, usage, changes, output, published, artifacts, error,
                warnings);
    }

    public StatusChange withUsage(@Nullable Usage spent) {
        return new StatusChange(
                status, detail, approvals, exitCode, result, spent, changes, output, published, artifacts, error,
                warnings);
    }

    /** Whether it repeats the status of a run under way, to tell what that has spent so far. */
    public boolean onlyTellsUsage() {
        return usage != null && !status.isFinal();
    }

    public static StatusChange failed(RunError error) {
        return new StatusChange(
                RunStatus.FAILED, null, List.of(), null, null, null, null, null, null, List.of(), error, List.of());
    }
}
