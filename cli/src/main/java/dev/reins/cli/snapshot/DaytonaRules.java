package dev.reins.cli.snapshot;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.daytona.SnapshotInfo;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;

/**
 * The configuration's {@code release.daytona}.
 *
 * @param jobTimeoutMillis the figure in the one error that is retried
 */
public record DaytonaRules(
        String region,
        Integer cpus,
        Integer memoryGiB,
        Integer diskGiB,
        Integer pageSize,
        Integer maxPages,
        Integer polls,
        Double pollSeconds,
        Integer removalPolls,
        Double removalPollSeconds,
        Integer attempts,
        Integer jobTimeoutMillis) {
    private static final int MAX_PAGE_SIZE = 200;

    public DaytonaRules {
        region = requireNonNullElse(region, "us");
        cpus = requireNonNullElse(cpus, 2);
        memoryGiB = requireNonNullElse(memoryGiB, 4);
        diskGiB = requireNonNullElse(diskGiB, 10);
        pageSize = requireNonNullElse(pageSize, MAX_PAGE_SIZE);
        maxPages = requireNonNullElse(maxPages, 100);
        polls = requireNonNullElse(polls, 36);
        pollSeconds = requireNonNullElse(pollSeconds, 5.0);
        removalPolls = requireNonNullElse(removalPolls, 30);
        removalPollSeconds = requireNonNullElse(removalPollSeconds, 2.0);
        attempts = requireNonNullElse(attempts, 3);
        jobTimeoutMillis = requireNonNullElse(jobTimeoutMillis, 30_000);
    }

    SnapshotInfo.Size size() {
        return new SnapshotInfo.Size(cpus, memoryGiB, diskGiB);
    }

    Polling polling() {
        return new Polling(polls, pollSeconds);
    }

    Polling removalPolling() {
        return new Polling(removalPolls, removalPollSeconds);
    }

    void check() {
        Field.identifier("release.daytona.region", region);
        Json.MAPPER
                .<JsonNode>valueToTree(this)
                .propertyStream()
                .filter(field -> field.getValue().isNumber())
                .forEach(field -> Field.positive(
                        "release.daytona." + field.getKey(), field.getValue().numberValue()));
        if (pageSize > MAX_PAGE_SIZE) {
            throw Field.invalid("release.daytona.pageSize", "must be at most " + MAX_PAGE_SIZE);
        }
    }
}
