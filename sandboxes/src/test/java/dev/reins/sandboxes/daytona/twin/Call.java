package dev.reins.sandboxes.daytona.twin;

import java.time.Instant;

/**
 * One request.
 *
 * @param line method and path, without base URL, sandbox prefix or query: "POST /sandbox", "POST /process/execute"
 * @param sandboxId of a toolbox call, else empty
 * @param body empty for uploads
 */
public record Call(Instant at, String line, String sandboxId, String query, String body) {}
