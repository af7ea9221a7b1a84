package dev.reins.schemas;

/**
 * A file that a run handed back.
 *
 * @param path in the workspace
 */
public record Artifact(String path, long size, String sha256) {}
