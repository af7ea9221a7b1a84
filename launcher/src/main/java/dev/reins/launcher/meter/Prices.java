package dev.reins.launcher.meter;

import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.Field;
import org.jspecify.annotations.Nullable;

/** US dollars for a million tokens. Input that is read from a cache, or written to one, costs as other input unless said. */
public record Prices(
        Double inputPerMillion,
        Double outputPerMillion,
        @Nullable Double cachedInputPerMillion,
        @Nullable Double cacheWritePerMillion) {

    public double costUsd(Tokens tokens) {
        double millionths = (tokens.input() - tokens.cached() - tokens.cacheWrite()) * inputPerMillion
                + tokens.cached() * requireNonNullElse(cachedInputPerMillion, inputPerMillion)
                + tokens.cacheWrite() * requireNonNullElse(cacheWritePerMillion, inputPerMillion)
                + tokens.output() * outputPerMillion;
        // Rounded, so that a cost which meets its cap exactly is not a hair above or below it.
        return Math.rint(millionths * 1e3) / 1e9;
    }

    public void check(String field) {
        checkPrice(field + ".inputPerMillion", Field.present(field + ".inputPerMillion", inputPerMillion));
        checkPrice(field + ".outputPerMillion", Field.present(field + ".outputPerMillion", outputPerMillion));
        checkPrice(field + ".cachedInputPerMillion", cachedInputPerMillion);
        checkPrice(field + ".cacheWritePerMillion", cacheWritePerMillion);
    }

    private static void checkPrice(String field, @Nullable Double price) {
        if (price != null && !(price >= 0 && Double.isFinite(price))) {
            throw Field.invalid(field, "must be a number of dollars, 0 or more");
        }
    }
}
