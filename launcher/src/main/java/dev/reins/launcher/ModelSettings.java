package dev.reins.launcher;

import org.jspecify.annotations.Nullable;

/** One harness's entry under "models" in the configuration. */
public record ModelSettings(
        @Nullable String baseUrl,
        @Nullable String keySecret,
        @Nullable String model) {}
