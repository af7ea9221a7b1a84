package dev.reins.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run's current state, as the API shows it.
 *
 * @param detail what it is busy with or waits for, for people
 */
public record Run(
        String runId,
        @Nullable String threadId,
        RunStatus status,
        @Nullable String detail,
        String harness,
        Map<String, String> labels,
        Instant createdAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        long lastSeq,
        @Nullable Integer exitCode,
        @Nullable String result,
        @Nullable Usage usage,
        @Nullable RunError error,
        List<Approval> approvals,
        @Nullable Changes changes,
        @Nullable JsonNode output,
        @Nullable Published published,
        List<Artifact> artifacts,
        List<String> warnings,
        Map<String, Long> timings) {}
