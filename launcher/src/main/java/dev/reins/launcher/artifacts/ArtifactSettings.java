package dev.reins.launcher.artifacts;

import dev.reins.artifacts.ArtifactStore;

/** @param maxBytes the bound on one run's artifacts together */
public record ArtifactSettings(ArtifactStore store, long maxBytes) {}
