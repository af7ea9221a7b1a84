package dev.reins.harnesses;

import dev.reins.harnesses.answer.Answers;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import dev.reins.schemas.Usage;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Folds what an agent printed, and how it exited, into one verdict. Bounded in size; for one thread at a time. */
public final class Turn {
    static final int MAX_RESULT_CHARS = Answers.MAX_CHARS;
    static final int MAX_WARNINGS = 20;
    static final int MAX_WARNING_CHARS = 1000;

    /** A shell reports death by signal N as this plus N. */
    private static final int SIGNAL_STATUS_BASE = 128;

    /**
     * How a run went.
     *
     * @param error null if it succeeded
     * @param result the agent's last message
     */
    public record Verdict(
            @Nullable RunError error,
            @Nullable String result,
            @Nullable Usage usage,
            List<String> warnings) {}

    private final Harness harness;
    private final StderrTail stderr = new StderrTail();
    private final StringBuilder lastMessage = new StringBuilder();
    private final Set<String> warnings = new LinkedHashSet<>();
    private boolean inFragments;
    private int unreportedPolicyRefusals;
    private boolean policyRefusedLast;
    private @Nullable Usage usage;
    private Signal.@Nullable Ended ending;

    /** Why the latest tool call was refused. An agent that went on to run another has found its way round. */
    private @Nullable String refusal;

    public Turn(Harness harness) {
        this.harness = harness;
    }

    public void observe(Signal signal) {
        if (ending != null && harness.converses() && signal instanceof Signal.Message) {
            // It has answered its prompt, and is about to be stopped, perhaps in the middle of this.
            return;
        }
        switch (signal) {
            case Signal.Message message -> remember(message);
            case Signal.ToolEnded tool -> remember(tool);
            case Signal.Warning warning -> warn(warning.text());
            case Signal.Spent spent ->
                usage = spent.additional() && usage != null ? usage.plus(spent.usage()) : spent.usage();
            case Signal.Ended ended -> {
                ending = ended;
                if (ended.error() == null && ended.result() != null) {
                    remember(new Signal.Message(ended.result(), false));
                }
            }
            case Signal.Reasoning _, Signal.ToolStarted _, Signal.Started _, Signal.Cue _, Signal.Asked _ -> {}
            case Signal.Printed _ -> {
                // A command in the background may print in the middle of a message.
                return;
            }
        }
        inFragments = signal instanceof Signal.Message message && message.fragment();
    }

    /** Takes a line of stderr, or a piece of a long one, without its newline. */
    public void stderr(byte[] piece) {
        stderr.add(piece);
    }

    /** The request's own policy, or a person, refused a command. That the agent then reports a refusal is no failure. */
    public void refusedByPolicy(String command) {
        warn(policyWarning(command));
        unreportedPolicyRefusals++;
        policyRefusedLast = true;
    }

    public static String policyWarning(String command) {
        return "The policy refused: " + command;
    }

    /** The verdict. A signal after a final event does not overturn it: that is how a lingering agent is stopped. */
    public Verdict verdict(int exitStatus) {
        String result = lastMessage.isEmpty() ? null : Text.cap(lastMessage.toString(), MAX_RESULT_CHARS);
        return new Verdict(error(exitStatus), result, usage, List.copyOf(warnings));
    }

    /** The last message with no mark of a cut: one that was too long to keep is longer than a result may be. */
    public String lastMessage() {
        return lastMessage.toString();
    }

    private @Nullable RunError error(int exitStatus) {
        if (!harness.speaksProtocol()) {
            return exitStatus == 0 ? null : failure("The command exited with status %d.".formatted(exitStatus));
        }
        if (ending == null) {
            return failure(
                    "%s exited with status %d before it finished its turn.".formatted(harness.name(), exitStatus));
        }
        // An ACP agent gives up its turn when it is refused.
        if (ending.error() != null
                && !(policyRefusedLast && ending.error().code().equals(ErrorCode.PERMISSION_DENIED.wireName()))) {
            return ending.error();
        }
        if (refusal != null) {
            return ErrorCode.PERMISSION_DENIED.error("""
                    %s ended its turn with its work refused by its own permissions or sandbox: %s
                    Use a sandbox provider that isolates the run, such as local, where it need not confine itself.\
                    """.formatted(harness.name(), refusal));
        }
        return exitStatus == 0 || exitStatus > SIGNAL_STATUS_BASE
                ? null
                : failure("%s finished its turn but exited with status %d.".formatted(harness.name(), exitStatus));
    }

    private RunError failure(String cause) {
        String tail = stderr.text();
        return ErrorCode.HARNESS_FAILED.error(cause
                + (tail.isEmpty()
                        ? " It printed nothing on stderr; the run's journal has its stdout."
                        : " Its stderr ends:\n" + tail));
    }

    private void remember(Signal.Message message) {
        if (message.text().isEmpty() && !message.fragment()) {
            return;
        }
        if (!(message.fragment() && inFragments)) {
            lastMessage.setLength(0);
        }
        // One character over the cap is kept, so that the result shows that it was cut.
        int room = MAX_RESULT_CHARS + 1 - lastMessage.length();
        lastMessage.append(message.text(), 0, Math.min(room, message.text().length()));
    }

    private void remember(Signal.ToolEnded tool) {
        refusal = null;
        policyRefusedLast = tool.outcome() != Signal.ToolOutcome.SUCCEEDED && unreportedPolicyRefusals > 0;
        if (policyRefusedLast) {
            unreportedPolicyRefusals--;
        } else if (tool.outcome() == Signal.ToolOutcome.REFUSED) {
            refusal = tool.output().isBlank()
                    ? "no reason given"
                    : Text.cap(tool.output().strip(), MAX_WARNING_CHARS);
            warn("A tool call was refused: " + refusal);
        }
    }

    private void warn(String text) {
        if (warnings.size() < MAX_WARNINGS && !text.isBlank()) {
            warnings.add(Text.cap(text, MAX_WARNING_CHARS));
        }
    }
}
