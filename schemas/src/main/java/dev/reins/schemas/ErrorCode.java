package dev.reins.schemas;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The stable codes that programs act on: why a request was refused, or why a run failed. */
public enum ErrorCode {
    INVALID_REQUEST(false),
    TOO_LARGE(false),
    UNSUPPORTED(false),
    UNAUTHORIZED(false),
    FORBIDDEN(false),
    NOT_FOUND(false),
    METHOD_NOT_ALLOWED(false),
    CONFLICT(false),
    RUN_ERASED(false),
    RUN_NOT_FINISHED(true),
    PATCH_NOT_SAVED(false),
    ARTIFACT_MISSING(false),
    NO_SANDBOX(false),
    POSITION_PAST_END(false),
    RATE_LIMITED(true),
    QUEUE_FULL(true),
    UNAVAILABLE(true),
    INTERNAL(true),

    HARNESS_FAILED(false),
    PERMISSION_DENIED(false),
    MODEL_AUTH(false),
    MODEL_UNAVAILABLE(true),
    SETUP_FAILED(false),
    EXPECTATION_FAILED(false),
    PUBLISH_FAILED(false),
    ARTIFACT_FAILED(false),
    BUDGET_EXCEEDED(false),
    SANDBOX_LOST(true),
    OUTPUT_LIMIT(false),
    OUT_OF_MEMORY(false),
    DISK_FULL(true),
    TIMEOUT(false),
    IDLE_TIMEOUT(true),
    STARTUP_TIMEOUT(true),
    SETUP_TIMEOUT(true),
    QUEUE_TIMEOUT(true);

    private final boolean retryable;

    ErrorCode(boolean retryable) {
        this.retryable = retryable;
    }

    @JsonValue
    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The error with this code. The message names the cause and the remedy. */
    public RunError error(String message) {
        return new RunError(wireName(), Text.cap(message, RunError.MAX_MESSAGE_CHARS), retryable);
    }
}
