package dev.reins.sandboxes.daytona;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;

/**
 * A snapshot as Daytona describes it. Text that Daytona left out is empty.
 *
 * @param ref the image behind it; a name can come to mean another
 */
public record SnapshotInfo(
        String id, String name, String state, String errorReason, String ref, Instant createdAt, long bytes) {
    private static final double BYTES_IN_GIB = 1 << 30;

    static SnapshotInfo of(JsonNode json) {
        return new SnapshotInfo(
                json.path("id").asText(""),
                json.path("name").asText(""),
                json.path("state").asText(""),
                json.path("errorReason").asText(""),
                json.path("ref").asText(""),
                Instant.parse(json.path("createdAt").asText(Instant.EPOCH.toString())),
                Math.round(json.path("size").asDouble() * BYTES_IN_GIB));
    }

    public boolean isActive() {
        return state.equals("active");
    }

    /** Whether it will not become active by itself. */
    public boolean isDead() {
        return state.equals("error") || state.equals("build_failed") || state.equals("inactive");
    }
}
