package dev.reins.sandboxes.daytona;

import java.io.IOException;
import java.time.Duration;
import java.util.Locale;

/** A call to Daytona that failed. */
public final class DaytonaException extends IOException {
    private static final long serialVersionUID = 1;
    private static final int NO_ANSWER = 0;

    private final int status;
    private final String said;
    private final Duration retryAfter;

    DaytonaException(String call, int status, String said, Duration retryAfter) {
        super(
                status == NO_ANSWER
                        ? "Daytona did not answer %s (%s)".formatted(call, said)
                        : "Daytona answered %s with %d%s".formatted(call, status, said.isEmpty() ? "" : ": " + said));
        this.status = status;
        this.said = said;
        this.retryAfter = retryAfter;
    }

    static DaytonaException unanswered(String call, String why) {
        return new DaytonaException(call, NO_ANSWER, why, Duration.ZERO);
    }

    /** The HTTP status, or 0 if none came. */
    public int status() {
        return status;
    }

    /** Daytona's own words, which may be none. */
    public String said() {
        return said;
    }

    /** Only the message tells two 400s or two 409s apart. */
    boolean says(String lowerCaseWords) {
        return said.toLowerCase(Locale.ROOT).contains(lowerCaseWords);
    }

    Duration retryAfter() {
        return retryAfter;
    }

    /** Whether the same call may succeed later. */
    public boolean isPassing() {
        return status == NO_ANSWER || status == 429 || status >= 500 || isInTransition();
    }

    boolean isInTransition() {
        return status == 409 && (says("in progress") || says("another operation"));
    }

    public boolean isAboutTheKey() {
        return status == 401 || status == 403;
    }
}
