package dev.reins.schemas;

/** The size of a run's patch. */
public record Changes(int files, long insertions, long deletions) {}
