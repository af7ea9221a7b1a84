package dev.reins.gateway;

import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs newest first, under each thing that a listing can ask for. A page costs about its size, whatever the history. */
final class RunIndex {
    private final Map<Facet, NavigableMap<RunQuery.Place, Run>> byFacet = new HashMap<>();

    private record Facet(String tenant, String field, String value) {
        static Facet all(String tenant) {
            return new Facet(tenant, "", "");
        }

        static Facet status(String tenant, RunStatus status) {
            return new Facet(tenant, "status", status.name());
        }

        /** Those of which a run has, or a query asks for, all. */
        static Stream<Facet> fixed(String tenant, @Nullable String threadId, Map<String, String> labels) {
            return Stream.of(
                            Stream.of(all(tenant)),
                            Stream.ofNullable(threadId).map(id -> new Facet(tenant, "thread", id)),
                            labels.entrySet().stream()
                                    .map(label -> new Facet(tenant, "label " + label.getKey(), label.getValue())))
                    .flatMap(facets -> facets);
        }
    }

    synchronized void replace(@Nullable StoredRun before, @Nullable StoredRun after) {
        if (before != null) {
            RunQuery.Place place = RunQuery.Place.of(before.run());
            facetsOf(before)
                    .forEach(facet -> byFacet.computeIfPresent(
                            facet, (_, runs) -> runs.remove(place) != null && runs.isEmpty() ? null : runs));
        }
        if (after != null) {
            RunQuery.Place place = RunQuery.Place.of(after.run());
            facetsOf(after)
                    .forEach(facet ->
                            byFacet.computeIfAbsent(facet, _ -> new TreeMap<>()).put(place, after.run()));
        }
    }

    /** Looks only through the runs of the query's rarest condition. */
    synchronized RunQuery.Page select(RunQuery query) {
        List<List<Facet>> choices = new ArrayList<>();
        Facet.fixed(query.tenant(), query.threadId(), query.labels())
                .map(List::of)
                .forEach(choices::add);
        if (!query.statuses().isEmpty()) {
            choices.add(query.statuses().stream()
                    .map(status -> Facet.status(query.tenant(), status))
                    .toList());
        }
        List<Facet> rarest = Collections.min(
                choices,
                Comparator.comparingInt(facets ->
                        facets.stream().mapToInt(facet -> runsOf(facet).size()).sum()));
        return query.page(rarest.stream().map(this::runsOf).toList());
    }

    /** How many runs have each status. */
    synchronized Map<String, Integer> counts(String tenant) {
        return Stream.of(RunStatus.values())
                .collect(Collectors.toMap(
                        RunStatus::wireName,
                        status -> runsOf(Facet.status(tenant, status)).size()));
    }

    private NavigableMap<RunQuery.Place, Run> runsOf(Facet facet) {
        return byFacet.getOrDefault(facet, Collections.emptyNavigableMap());
    }

    private static Stream<Facet> facetsOf(StoredRun state) {
        Run run = state.run();
        return Stream.concat(
                Stream.of(Facet.status(state.tenant(), run.status())),
                Facet.fixed(state.tenant(), run.threadId(), run.labels()));
    }
}
