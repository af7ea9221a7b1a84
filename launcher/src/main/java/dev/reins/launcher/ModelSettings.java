package dev.reins.launcher;

import dev.reins.harnesses.Harness;
import dev.reins.launcher.meter.Prices;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One harness's entry under "models" in the configuration.
 *
 * @param keyHolder false to give agents the key itself
 */
public record ModelSettings(
        @Nullable String baseUrl,
        @Nullable String keySecret,
        @Nullable String model,
        @Nullable Prices prices,
        @Nullable Boolean keyHolder) {
    private static final ModelSettings DEFAULT = new ModelSettings(null, null, null, null, null);

    public static ModelSettings of(Harness harness, Map<String, ModelSettings> models) {
        return models.getOrDefault(harness.name(), DEFAULT);
    }

    public boolean usesKeyHolder() {
        return keyHolder == null || keyHolder;
    }
}
