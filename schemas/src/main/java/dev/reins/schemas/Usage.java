package dev.reins.schemas;

import org.jspecify.annotations.Nullable;

/** What one run spent on its model. */
public record Usage(
        long inputTokens, long outputTokens, @Nullable Double costUsd) {}
