package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.Usage;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The installation's runs in figures, from the changes of their states. Every gateway has the same ones. */
final class RunMetrics {
    private static final double[] BOUNDS_SECONDS = {0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600, 14_400};
    private static final List<String> TIMED_PHASES = List.of("setup", "agent");

    private final Map<RunKey, Run> underWay = new ConcurrentHashMap<>();
    private final Histogram queueWait;
    private final Histogram phases;
    private final Counter ended;
    private final Counter failures;
    private final Counter tokens;
    private final Counter cost;
    private volatile boolean counting;

    RunMetrics(PrometheusRegistry registry, InstantSource clock) {
        GaugeWithCallback.builder()
                .name("reins_runs")
                .help("Runs that have not ended")
                .labelNames("status")
                .callback(gauge -> Stream.of(RunStatus.values())
                        .filter(status -> !status.isFinal())
                        .forEach(status -> gauge.call((double) having(status).count(), status.wireName())))
                .register(registry);
        GaugeWithCallback.builder()
                .name("reins_queue_oldest_seconds")
                .help("How long the oldest queued run has waited")
                .callback(gauge -> gauge.call(having(RunStatus.QUEUED)
                        .mapToDouble(run -> seconds(run.createdAt(), clock.instant()))
                        .max()
                        .orElse(0)))
                .register(registry);
        queueWait = histogram("reins_queue_wait_seconds", "How long runs were queued")
                .register(registry);
        phases = histogram("reins_phase_seconds", "How long the phases of ended runs took")
                .labelNames("phase")
                .register(registry);
        ended = counter("reins_runs_ended_total", "Runs that ended", "status").register(registry);
        failures =
                counter("reins_run_failures_total", "Runs that failed", "code").register(registry);
        tokens = counter("reins_tokens_total", "Model tokens of ended runs", "direction")
                .register(registry);
        cost = counter("reins_cost_usd_total", "Known model cost of ended runs").register(registry);

        // Prometheus sees no increase in a series that first appears at 1.
        TIMED_PHASES.forEach(phases::initLabelValues);
        Stream.of(RunStatus.values())
                .filter(RunStatus::isFinal)
                .map(RunStatus::wireName)
                .forEach(ended::initLabelValues);
        Stream.of(ErrorCode.values()).map(ErrorCode::wireName).forEach(failures::initLabelValues);
        Stream.of("input", "output").forEach(tokens::initLabelValues);
    }

    /** Changes until now were history, replayed. They set the gauges, and are not counted. */
    void startCounting() {
        counting = true;
    }

    void onChange(RunKey key, @Nullable StoredRun before, @Nullable StoredRun after) {
        underWay.compute(key, (_, _) -> after == null || after.run().status().isFinal() ? null : after.run());
        if (!counting || after == null) {
            return;
        }
        Run run = after.run();
        RunStatus was = before == null ? RunStatus.QUEUED : before.run().status();
        if (was == RunStatus.QUEUED && run.status() != RunStatus.QUEUED) {
            Stream.of(run.startedAt(), run.finishedAt())
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(left -> queueWait.observe(seconds(run.createdAt(), left)));
        }
        if (!was.isFinal() && run.status().isFinal()) {
            countEnd(run);
        }
    }

    private void countEnd(Run run) {
        ended.labelValues(run.status().wireName()).inc();
        if (run.status() == RunStatus.FAILED && run.error() != null) {
            failures.labelValues(run.error().code()).inc();
        }
        for (String phase : TIMED_PHASES) {
            Long millis = run.timings().get(phase + "Ms");
            if (millis != null) {
                phases.labelValues(phase).observe(Math.max(0, millis) / 1000.0);
            }
        }
        Usage usage = run.usage();
        if (usage != null) {
            // An agent may report its own usage, and a counter throws on a negative amount.
            tokens.labelValues("input").inc((double) Math.max(0, usage.inputTokens()));
            tokens.labelValues("output").inc((double) Math.max(0, usage.outputTokens()));
            if (usage.costUsd() != null && usage.costUsd() > 0) {
                cost.inc(usage.costUsd());
            }
        }
    }

    private Stream<Run> having(RunStatus status) {
        return underWay.values().stream().filter(run -> run.status() == status);
    }

    /** The two may be from different hosts' clocks. */
    private static double seconds(Instant from, Instant to) {
        return Math.max(0, Duration.between(from, to).toMillis()) / 1000.0;
    }

    private static Histogram.Builder histogram(String name, String help) {
        return Histogram.builder().name(name).help(help).classicOnly().classicUpperBounds(BOUNDS_SECONDS);
    }

    private static Counter.Builder counter(String name, String help, String... labels) {
        return Counter.builder().name(name).help(help).labelNames(labels);
    }
}
