package dev.reins.launcher.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Snapshots;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotSettingsTest {
    private static final Instant NOW = Instant.EPOCH;
    private static final SnapshotSettings SETTINGS = new SnapshotSettings(true, Duration.ofHours(10), 100);

    @Test
    void theExpiredAndTheSupersededGo() {
        Snapshots.Saved expired = saved("a", "now", 10, 1);
        Snapshots.Saved superseded = saved("b", "then", 2, 1);

        assertThat(SETTINGS.surplus(List.of(expired, superseded, saved("b", "now", 1, 1)), NOW))
                .containsExactlyInAnyOrder(expired.name(), superseded.name());
    }

    @Test
    void theOldestMakeRoomButNotForOneThatCouldNeverFit() {
        Snapshots.Saved oldest = saved("a", "", 4, 40);
        Snapshots.Saved huge = saved("d", "", 1, 101);

        assertThat(SETTINGS.surplus(List.of(oldest, saved("b", "", 3, 50), saved("c", "", 2, 50), huge), NOW))
                .containsExactlyInAnyOrder(oldest.name(), huge.name());
    }

    @Test
    void turningThemOffRemovesAll() {
        Snapshots.Saved fresh = saved("a", "", 0, 1);

        assertThat(new SnapshotSettings(false, Duration.ofHours(10), 100).surplus(List.of(fresh), NOW))
                .containsExactly(fresh.name());
    }

    private static Snapshots.Saved saved(String recipe, String state, int hoursOld, long bytes) {
        return new Snapshots.Saved(
                SnapshotName.first("reins-", recipe, state).toString(), NOW.minus(Duration.ofHours(hoursOld)), bytes);
    }
}
