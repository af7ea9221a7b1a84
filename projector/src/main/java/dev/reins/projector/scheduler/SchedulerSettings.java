package dev.reins.projector.scheduler;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param maxRunning by tenant; one that is not listed has no limit
 * @param dailyUsd likewise
 * @param threadExpiry how long an idle thread keeps its sandbox
 * @param retention how long a finished run is kept; with none, until it is erased
 */
public record SchedulerSettings(
        Map<String, Integer> maxRunning,
        Map<String, Double> dailyUsd,
        LimitRules limits,
        Duration threadExpiry,
        @Nullable Duration retention) {
    public static final SchedulerSettings DEFAULT =
            new SchedulerSettings(Map.of(), Map.of(), LimitRules.NONE, Duration.ofDays(7), null);
}
