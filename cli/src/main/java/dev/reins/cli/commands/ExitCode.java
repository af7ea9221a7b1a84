package dev.reins.cli.commands;

import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;

public final class ExitCode {
    public static final int OK = 0;
    public static final int FAILED = 1;
    public static final int BAD_USAGE = 2;
    public static final int CANCELLED = 3;
    /** As after SIGINT. */
    public static final int INTERRUPTED = 130;
    /** As after SIGPIPE. */
    public static final int PIPE_CLOSED = 141;

    private ExitCode() {}

    public static int of(Refusal refusal) {
        return switch (refusal.code()) {
            case UNAVAILABLE, INTERNAL, RATE_LIMITED, QUEUE_FULL, ARTIFACT_MISSING, ARTIFACT_FAILED -> FAILED;
            default -> BAD_USAGE;
        };
    }

    static int of(RunStatus end) {
        return switch (end) {
            case SUCCEEDED -> OK;
            case CANCELLED -> CANCELLED;
            default -> FAILED;
        };
    }
}
