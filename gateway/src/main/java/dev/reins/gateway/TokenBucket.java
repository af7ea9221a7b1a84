package dev.reins.gateway;

import java.util.function.LongSupplier;

/** Allows a steady rate, and bursts of what has been saved up. */
final class TokenBucket {
    private final double perSecond;
    private final double capacity;
    private final LongSupplier nanoTime;
    private double saved;
    private long countedAt;

    TokenBucket(double perSecond, double capacity, LongSupplier nanoTime) {
        this.perSecond = perSecond;
        this.capacity = capacity;
        this.nanoTime = nanoTime;
        saved = capacity;
        countedAt = nanoTime.getAsLong();
    }

    boolean tryTake() {
        long now = nanoTime.getAsLong();
        saved = Math.min(capacity, saved + (now - countedAt) / 1e9 * perSecond);
        countedAt = now;
        if (saved < 1) {
            return false;
        }
        saved--;
        return true;
    }
}
