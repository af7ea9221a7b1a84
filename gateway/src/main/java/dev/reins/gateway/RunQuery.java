package dev.reins.gateway;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.reins.schemas.Field;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One page of a tenant's runs, newest first. No statuses means any. */
record RunQuery(
        String tenant,
        Set<RunStatus> statuses,
        Map<String, String> labels,
        @Nullable String threadId,
        int limit,
        @Nullable String cursor) {
    static final int DEFAULT_LIMIT = 50;
    static final int MAX_LIMIT = 1000;

    record Page(
            @JsonInclude(JsonInclude.Include.ALWAYS) List<Run> runs,
            @Nullable String nextCursor) {}

    /** A run's place in the listing, which never changes, so that paging neither skips nor repeats. */
    record Place(long createdAt, String runId) implements Comparable<Place> {
        private static final Comparator<Place> ORDER =
                Comparator.comparingLong(Place::createdAt).reversed().thenComparing(Place::runId);

        static Place of(Run run) {
            return new Place(run.createdAt().toEpochMilli(), run.runId());
        }

        @Override
        public int compareTo(Place other) {
            return ORDER.compare(this, other);
        }
    }

    static boolean hasLabels(Run run, Map<String, String> labels) {
        return run.labels().entrySet().containsAll(labels.entrySet());
    }

    /** From lists that have no run in common. */
    Page page(List<NavigableMap<Place, Run>> candidates) {
        Place start = start();
        List<Run> found = candidates.stream()
                .flatMap(runs -> firstMatches(runs.tailMap(start, false)).stream())
                .sorted(Comparator.comparing(Place::of))
                .toList();
        if (found.size() <= limit) {
            return new Page(found, null);
        }
        Place last = Place.of(found.get(limit - 1));
        return new Page(found.subList(0, limit), last.createdAt() + "_" + last.runId());
    }

    /** A loop, because a stream over a part of a sorted map counts it first. */
    private List<Run> firstMatches(Map<Place, Run> runs) {
        List<Run> found = new ArrayList<>();
        for (Run run : runs.values()) {
            if (matches(run) && found.add(run) && found.size() > limit) {
                break;
            }
        }
        return found;
    }

    private Place start() {
        if (cursor == null) {
            return new Place(Long.MAX_VALUE, "");
        } else if (!cursor.matches("\\d{1,18}_.+")) {
            throw Field.invalid("cursor", "must be the nextCursor of an earlier page");
        }
        String[] parts = cursor.split("_", 2);
        return new Place(Long.parseLong(parts[0]), parts[1]);
    }

    private boolean matches(Run run) {
        return (statuses.isEmpty() || statuses.contains(run.status()))
                && (threadId == null || threadId.equals(run.threadId()))
                && hasLabels(run, labels);
    }
}
