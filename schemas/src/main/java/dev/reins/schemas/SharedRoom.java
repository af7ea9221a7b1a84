package dev.reins.schemas;

import java.util.HashMap;
import java.util.Map;

/**
 * Room of which one tenant may use all. Once it is full, a reserve beyond it takes those who hold little, so that no
 * tenant shuts the others out. Not thread-safe.
 */
public final class SharedRoom {
    private final long size;
    private final long sizeWithReserve;
    private final long smallShare;
    private final Map<String, Long> held = new HashMap<>();
    private long used;

    public SharedRoom(long size) {
        this.size = size;
        sizeWithReserve = size + size / 2;
        smallShare = size / 32;
    }

    public boolean fits(String tenant, long amount) {
        boolean holdsLittle = held.getOrDefault(tenant, 0L) + amount <= smallShare;
        return used + amount <= (holdsLittle ? sizeWithReserve : size);
    }

    /** Whether or not it fits, since what was once let in may be restored in any order. */
    public void take(String tenant, long amount) {
        used += amount;
        held.merge(tenant, amount, Long::sum);
    }

    public void free(String tenant, long amount) {
        take(tenant, -amount);
        held.remove(tenant, 0L);
    }
}
