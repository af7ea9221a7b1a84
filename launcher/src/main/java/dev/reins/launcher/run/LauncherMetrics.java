package dev.reins.launcher.run;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;

/** This launcher's own figures. */
public final class LauncherMetrics {
    public static final Gauge SLOTS = Gauge.builder()
            .name("reins_launcher_slots")
            .help("Runs that it may have at once")
            .register();
    public static final Gauge RUNS = Gauge.builder()
            .name("reins_launcher_runs")
            .help("Runs that it owns")
            .register();
    static final Counter TAKEOVERS = Counter.builder()
            .name("reins_takeovers_total")
            .help("Runs that it took up under a new epoch")
            .register();

    private LauncherMetrics() {}
}
