package dev.reins.schemas;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text of a {@code status} entry. The final one carries the run's outcome.
 *
 * @param detail what the run is busy with, for people
 */
public record StatusChange(
        RunStatus status,
        @Nullable String detail,
        @Nullable Integer exitCode,
        @Nullable String result,
        @Nullable Usage usage,
        @Nullable RunError error,
        List<String> warnings) {

    public static StatusChange to(RunStatus status, @Nullable String detail) {
        return new StatusChange(status, detail, null, null, null, null, List.of());
    }

    public static StatusChange failed(RunError error) {
        return new StatusChange(RunStatus.FAILED, null, null, null, null, error, List.of());
    }
}
