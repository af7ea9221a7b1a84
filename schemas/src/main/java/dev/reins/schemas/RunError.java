package dev.reins.schemas;

/** Why a run failed. The code is text so that readers survive codes newer than they are. */
public record RunError(String code, String message, boolean retryable) {
    static final int MAX_MESSAGE_CHARS = 8000;
}
