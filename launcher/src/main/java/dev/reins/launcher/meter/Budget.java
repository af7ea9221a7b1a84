package dev.reins.launcher.meter;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Usage;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run's caps, and the prices that it began with. */
public record Budget(
        @Nullable Long maxTokens,
        @Nullable Double maxCostUsd,
        @Nullable Prices prices) {

    public boolean isCapped() {
        return maxTokens != null || maxCostUsd != null;
    }

    public Usage usage(Tokens tokens) {
        return new Usage(tokens.input(), tokens.output(), prices == null ? null : prices.costUsd(tokens));
    }

    /** Why no more calls may be made, if none may. */
    public Optional<String> exhaustedBy(Tokens spent) {
        return cap(spent, true);
    }

    /** A run may spend all that it has, as long as it asks for no more. */
    public Optional<RunError> breach(Reading reading) {
        return cap(reading.spent(), reading.refused()).map(ErrorCode.BUDGET_EXCEEDED::error);
    }

    private Optional<String> cap(Tokens spent, boolean wantsMore) {
        Double cost = usage(spent).costUsd();
        if (maxTokens != null && (spent.total() > maxTokens || (wantsMore && spent.total() == maxTokens))) {
            return Optional.of("The run has used %d tokens, and limits.maxTokens is %d. Raise it, or split the task."
                    .formatted(spent.total(), maxTokens));
        } else if (maxCostUsd != null && cost != null && (cost > maxCostUsd || (wantsMore && cost >= maxCostUsd))) {
            return Optional.of("The run has cost $%s, and limits.maxCostUsd is %s. Raise it, or split the task."
                    .formatted(plain(cost), plain(maxCostUsd)));
        }
        return Optional.empty();
    }

    private static String plain(double dollars) {
        return BigDecimal.valueOf(dollars).stripTrailingZeros().toPlainString();
    }
}
