package dev.reins.schemas;

import org.jspecify.annotations.Nullable;

/** A value of the rejections topic: a command that was refused, and where it stands in the commands topic. */
public record Rejection(
        int partition,
        long offset,
        @Nullable String id,
        @Nullable String tenant,
        @Nullable String runId,
        ErrorCode code,
        String message) {}
