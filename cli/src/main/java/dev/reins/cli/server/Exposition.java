package dev.reins.cli.server;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** The process's metrics as text. The JVM's are set up by the first scrape, so that a start does not pay for them. */
final class Exposition {
    static {
        JvmMemoryMetrics.builder().register();
        JvmGarbageCollectorMetrics.builder().register();
        JvmThreadsMetrics.builder().register();
        ProcessMetrics.builder().register();
    }

    private Exposition() {}

    static byte[] scrape() throws IOException {
        var text = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(text, PrometheusRegistry.defaultRegistry.scrape());
        return text.toByteArray();
    }
}
