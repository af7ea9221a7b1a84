package dev.reins.cli.server;

import com.yammer.metrics.core.Histogram;
import com.yammer.metrics.core.MetricsRegistry;
import java.util.List;
import java.util.Map;
import org.apache.kafka.network.metrics.RequestMetrics;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

/**
 * A broker records each request in up to ten histograms, each a skip list whose churn lengthens every garbage collection.
 * Where it finds one of the same name registered, it takes that.
 */
final class BrokerHistograms {
    private static final List<String> FREQUENT_REQUESTS = List.of(
            "Produce",
            "Fetch",
            RequestMetrics.CONSUMER_FETCH_METRIC_NAME,
            "ListOffsets",
            "EndTxn",
            "TxnOffsetCommit",
            "WriteTxnMarkers",
            "AddPartitionsToTxn");

    private BrokerHistograms() {}

    /** Registers those of the frequent requests as plain arrays, which sample all time evenly. */
    static void makeCheap() {
        FREQUENT_REQUESTS.forEach(RequestMetrics::new);
        MetricsRegistry registry = KafkaYammerMetrics.defaultRegistry();
        Map.copyOf(registry.allMetrics()).forEach((name, metric) -> {
            if (metric instanceof Histogram) {
                registry.removeMetric(name);
                registry.newHistogram(name, false);
            }
        });
    }
}
