package dev.reins.schemas;

import org.jspecify.annotations.Nullable;

/** What one run spent on its model. */
public record Usage(
        long inputTokens, long outputTokens, @Nullable Double costUsd) {
    public Usage plus(Usage more) {
        return new Usage(
                inputTokens + more.inputTokens,
                outputTokens + more.outputTokens,
                costUsd == null || more.costUsd == null ? null : costUsd + more.costUsd);
    }

    /** The tokens that this total has gained. A total that has fallen was counted again from nothing. */
    public Usage since(Usage earlier) {
        return inputTokens < earlier.inputTokens || outputTokens < earlier.outputTokens
                ? this
                : new Usage(inputTokens - earlier.inputTokens, outputTokens - earlier.outputTokens, null);
    }
}
