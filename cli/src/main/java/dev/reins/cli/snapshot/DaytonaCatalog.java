package dev.reins.cli.snapshot;

import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.SnapshotInfo;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The organisation's snapshots. Every look reads the whole list, since a read by name would hide a second of that name. */
record DaytonaCatalog(DaytonaClient client, DaytonaRules rules) {
    List<SnapshotInfo> containing(String text) throws IOException {
        return client.everySnapshot(text, rules.pageSize(), rules.maxPages());
    }

    Optional<SnapshotInfo> named(String name) throws IOException {
        List<SnapshotInfo> named = containing(name).stream()
                .filter(snapshot -> snapshot.name().equals(name))
                .toList();
        if (named.size() > 1) {
            throw new IOException("%d snapshots are named %s: %s. Nothing was changed; find out where each came from."
                    .formatted(
                            named.size(),
                            name,
                            named.stream().map(SnapshotInfo::id).collect(Collectors.joining(", "))));
        }
        return named.stream().findFirst();
    }

    void requireFree(String name) throws IOException {
        if (named(name).isPresent()) {
            throw Shelf.taken("The snapshot " + name);
        }
    }

    /** The snapshot once it is no longer absent, on its way, or in a state that it is about to leave. */
    SnapshotInfo settled(String name, String... leaving) throws IOException, InterruptedException {
        Predicate<SnapshotInfo> isSettled = snapshot ->
                !SnapshotChecks.isUnderWay(snapshot) && !List.of(leaving).contains(snapshot.state());
        Optional<SnapshotInfo> seen = rules.polling()
                .until(() -> named(name), found -> found.filter(isSettled).isPresent());
        return seen.filter(isSettled)
                .orElseThrow(() -> new IOException(
                        "The snapshot %s is still %s after %d polls, and is left so. `reins snapshot list` shows how it ends; release.daytona.polls allows more time."
                                .formatted(name, seen.map(SnapshotInfo::state).orElse("absent"), rules.polls())));
    }
}
