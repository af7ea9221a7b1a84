package dev.reins.launcher.snapshots;

import dev.reins.sandboxes.Snapshots;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** @param maxBytes for all of one provider's snapshots together */
public record SnapshotSettings(boolean enabled, Duration maxAge, long maxBytes) {
    public static final SnapshotSettings DEFAULT = new SnapshotSettings(true, Duration.ofHours(24), 20_000_000_000L);

    public boolean allows(Snapshots.Saved saved, Instant now) {
        return enabled && now.isBefore(saved.createdAt().plus(maxAge));
    }

    /** Those to delete: the expired, the superseded, and then the oldest until the rest fit. */
    List<String> surplus(List<Snapshots.Saved> all, Instant now) {
        List<String> surplus = new ArrayList<>();
        long room = maxBytes;
        Set<String> recipes = new HashSet<>();
        for (Snapshots.Saved saved : all.stream()
                .sorted(Comparator.comparing(Snapshots.Saved::createdAt).reversed())
                .toList()) {
            // A provider may also list what an interrupted save left, under a name of its own.
            boolean isNewest = recipes.add(
                    SnapshotName.parse(saved.name()).map(SnapshotName::recipe).orElse(saved.name()));
            if (isNewest && allows(saved, now) && saved.bytes() <= room) {
                room -= saved.bytes();
            } else {
                surplus.add(saved.name());
            }
        }
        return surplus;
    }
}
