package dev.reins.schemas;

/** A command that waits for someone to allow or deny it. */
public record Approval(String id, String command) {}
