package dev.reins.sandboxes.daytona;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;

/**
 * A snapshot as Daytona describes it. Text that Daytona left out is empty.
 *
 * @param ref the image behind it; a name can come to mean another
 * @param createdAt the epoch, if Daytona does not say
 * @param neverUsed only if Daytona says so outright
 */
public record SnapshotInfo(
        String id,
        String name,
        String state,
        String errorReason,
        String ref,
        Instant createdAt,
        long bytes,
        String organizationId,
        Size size,
        List<String> regions,
        boolean neverUsed,
        boolean validationSkipped) {
    /** What each of its sandboxes gets. */
    public record Size(int cpus, int memoryGiB, int diskGiB) {
        @Override
        public String toString() {
            return "%d CPUs, %d GiB of memory and %d GiB of disk".formatted(cpus, memoryGiB, diskGiB);
        }
    }

    private static final double BYTES_IN_GIB = 1 << 30;

    static SnapshotInfo of(JsonNode json) {
        return new SnapshotInfo(
                json.path("id").asText(""),
                json.path("name").asText(""),
                json.path("state").asText(""),
                json.path("errorReason").asText(""),
                json.path("ref").asText(""),
                instant(json.path("createdAt").asText("")),
                Math.round(json.path("size").asDouble() * BYTES_IN_GIB),
                json.path("organizationId").asText(""),
                new Size(
                        json.path("cpu").asInt(),
                        json.path("mem").asInt(),
                        json.path("disk").asInt()),
                json.path("regionIds").valueStream().map(JsonNode::asText).toList(),
                json.path("lastUsedAt").isNull(),
                json.path("skipValidation").asBoolean());
    }

    private static Instant instant(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeParseException _) {
            return Instant.EPOCH;
        }
    }

    public boolean isActive() {
        return state.equals("active");
    }

    /** Whether it will not become active by itself. */
    public boolean isDead() {
        return state.equals("error") || state.equals("build_failed") || state.equals("inactive");
    }
}
