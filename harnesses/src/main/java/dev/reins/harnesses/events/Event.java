package dev.reins.harnesses.events;

import static java.util.Objects.requireNonNullElse;

import dev.reins.harnesses.Signal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import org.jspecify.annotations.Nullable;

/**
 * An AG-UI event of a run.
 *
 * @param at in epoch milliseconds
 */
public record Event(EventId id, long at, Event.Body body) {
    public sealed interface Body {}

    /** What the first and last events call the run: its own names, or those that an AG-UI client gave it. */
    public record Names(String threadId, String runId) {
        public static Names of(Run run) {
            return new Names(requireNonNullElse(run.threadId(), run.runId()), run.runId());
        }
    }

    public record RunStarted(Names names, Run run) implements Body {}

    /** {@code RUN_FINISHED} if the run succeeded, and {@code RUN_ERROR} if not. */
    public record RunEnded(Names names, Run run) implements Body {}

    public enum Voice {
        MESSAGE,
        REASONING
    }

    public record TextStart(Voice voice, String messageId) implements Body {}

    public record TextContent(Voice voice, String messageId, String delta) implements Body {}

    public record TextEnd(Voice voice, String messageId) implements Body {}

    /** AG-UI wraps reasoning messages in a span. Ours hold one each. */
    public record ReasoningStart(String messageId) implements Body {}

    public record ReasoningEnd(String messageId) implements Body {}

    public record ToolCallStart(String toolCallId, String name) implements Body {}

    public record ToolCallArgs(String toolCallId, String delta) implements Body {}

    /** The arguments are complete; the call itself goes on until its result. */
    public record ToolCallEnd(String toolCallId) implements Body {}

    /**
     * @param outcome null if the agent never said how the call ended
     * @param more whether the output goes on in the next event
     */
    public record ToolCallResult(
            String toolCallId, String messageId, String content, Signal.@Nullable ToolOutcome outcome, boolean more)
            implements Body {}

    public record Status(RunStatus status, @Nullable String detail) implements Body {}

    public record Warning(String message) implements Body {}

    public record ApprovalRequested(String approvalId, String command) implements Body {}

    public record ApprovalGranted(String approvalId, String command) implements Body {}

    /** @param approvalId present if a person refused it, and not the policy itself */
    public record CommandRefused(@Nullable String approvalId, String command) implements Body {}
}
