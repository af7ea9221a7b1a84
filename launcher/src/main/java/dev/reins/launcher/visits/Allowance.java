package dev.reins.launcher.visits;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.util.HashMap;
import java.util.Map;

/** How many of something each tenant may have at once, so that none can use up the launcher. */
final class Allowance {
    private final int most;
    private final String what;
    private final Map<String, Integer> taken = new HashMap<>();

    Allowance(int most, String what) {
        this.most = most;
        this.what = what;
    }

    synchronized void take(String tenant) {
        if (taken.getOrDefault(tenant, 0) == most) {
            throw new Refusal(
                    ErrorCode.RATE_LIMITED,
                    "A tenant may have %d %s on a launcher. Try again when some have ended.".formatted(most, what));
        }
        taken.merge(tenant, 1, Integer::sum);
    }

    synchronized void giveBack(String tenant) {
        taken.computeIfPresent(tenant, (_, count) -> count == 1 ? null : count - 1);
    }
}
