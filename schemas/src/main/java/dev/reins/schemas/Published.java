package dev.reins.schemas;

/** Where a run's work was pushed. */
public record Published(String branch, String commit) {}
