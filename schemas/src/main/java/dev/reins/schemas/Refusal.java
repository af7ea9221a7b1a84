package dev.reins.schemas;

import static java.util.Objects.requireNonNull;

/** Something asked for cannot be done, through no fault of ours. The message is for the user. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode code;

    public Refusal(ErrorCode code, String message) {
        super(Text.cap(message, RunError.MAX_MESSAGE_CHARS), null, false, false);
        this.code = code;
    }

    public static Refusal noSuchRun(RunKey run) {
        return new Refusal(
                ErrorCode.NOT_FOUND,
                "There is no run %s. It was never submitted, or has been erased.".formatted(run.runId()));
    }

    public static Refusal noSuchApproval(RunKey run, String approvalId) {
        return new Refusal(
                ErrorCode.NOT_FOUND,
                "Run %s has no open approval %s. The run's `approvals` lists those that are."
                        .formatted(run.runId(), approvalId));
    }

    public static Refusal noArtifactsYet(Run run) {
        return new Refusal(
                ErrorCode.RUN_NOT_FINISHED,
                "Run %s is %s, and its artifacts are kept as it ends. Wait for it, or cancel it."
                        .formatted(run.runId(), run.status().wireName()));
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    public RunError asError() {
        return code.error(getMessage());
    }
}
