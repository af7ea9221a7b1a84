package dev.reins.gateway;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.reins.schemas.Field;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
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
    record Place(String tenant, long createdAt, String runId) implements Comparable<Place> {
        private static final Comparator<Place> ORDER = Comparator.comparing(Place::tenant)
                .thenComparing(Comparator.comparingLong(Place::createdAt).reversed())
                .thenComparing(Place::runId);

        static Place of(StoredRun state) {
            return new Place(
                    state.tenant(),
                    state.run().createdAt().toEpochMilli(),
                    state.run().runId());
        }

        @Override
        public int compareTo(Place other) {
            return ORDER.compare(this, other);
        }
    }

    static boolean hasLabels(Run run, Map<String, String> labels) {
        return run.labels().entrySet().containsAll(labels.entrySet());
    }

    Page select(NavigableMap<Place, StoredRun> newestFirst) {
        List<Run> found = new ArrayList<>();
        for (StoredRun state : newestFirst
                .subMap(start(), false, new Place(tenant, -1, ""), false)
                .values()) {
            if (!matches(state.run())) {
                continue;
            }
            if (found.size() == limit) {
                return new Page(
                        found,
                        found.getLast().createdAt().toEpochMilli() + "_"
                                + found.getLast().runId());
            }
            found.add(state.run());
        }
        return new Page(found, null);
    }

    private Place start() {
        if (cursor == null) {
            return new Place(tenant, Long.MAX_VALUE, "");
        } else if (!cursor.matches("\\d{1,18}_.+")) {
            throw Field.invalid("cursor", "must be the nextCursor of an earlier page");
        }
        String[] parts = cursor.split("_", 2);
        return new Place(tenant, Long.parseLong(parts[0]), parts[1]);
    }

    private boolean matches(Run run) {
        return (statuses.isEmpty() || statuses.contains(run.status()))
                && (threadId == null || threadId.equals(run.threadId()))
                && hasLabels(run, labels);
    }
}
