package dev.reins.gateway;

import dev.reins.journal.LiveTail;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;

/** How this gateway's viewers are served. */
final class TailMetrics implements LiveTail.Observer {
    private static final Histogram LAG = Histogram.builder()
            .name("reins_line_lag_seconds")
            .help("From a launcher's reading a line to this gateway's, for the first line of each batch")
            .classicOnly()
            .classicUpperBounds(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
            .register();
    private static final Gauge VIEWERS =
            Gauge.builder().name("reins_viewers").help("Open streams of runs").register();
    private static final Counter FALLBACKS = Counter.builder()
            .name("reins_viewer_fallbacks_total")
            .help("Times that a slow viewer fell back to replay")
            .register();

    @Override
    public void onBatch(long writtenAtMillis) {
        LAG.observe(Math.max(0, System.currentTimeMillis() - writtenAtMillis) / 1000.0);
    }

    @Override
    public void onCursors(int change) {
        VIEWERS.inc(change);
    }

    @Override
    public void onFallBack() {
        FALLBACKS.inc();
    }
}
