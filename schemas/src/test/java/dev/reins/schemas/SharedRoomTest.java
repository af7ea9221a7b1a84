package dev.reins.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharedRoomTest {
    private final SharedRoom room = new SharedRoom(64);

    @Test
    void oneTenantMayUseAllAndTheOthersKeepASmallShareEachUpToABound() {
        assertThat(fill("greedy")).isEqualTo(64);
        assertThat(IntStream.range(0, 16).map(i -> fill("modest-" + i))).containsOnly(2);
        assertThat(fill("late")).isZero();

        room.free("greedy", 40);

        assertThat(fill("late")).isEqualTo(8);
    }

    private int fill(String tenant) {
        int taken = 0;
        for (; room.fits(tenant, 1); taken++) {
            room.take(tenant, 1);
        }
        return taken;
    }
}
