package dev.reins.launcher.holder;

import dev.reins.launcher.meter.Budget;

/** What a key holder must know of one run. */
public record Grant(String token, Budget budget) {
    @Override
    public String toString() {
        return budget.toString();
    }
}
