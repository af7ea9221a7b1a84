package dev.reins.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.Usage;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RunMetricsTest {
    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final RunMetrics metrics = new RunMetrics(registry, InstantSource.fixed(Instant.ofEpochSecond(30)));
    private final Map<String, StoredRun> states = new HashMap<>();

    @Test
    void historySetsTheGaugesAndIsNotCounted() {
        change("old", RunStatus.FAILED);
        change("waiting", RunStatus.QUEUED);
        metrics.startCounting();

        assertThat(sum("reins_runs")).isEqualTo(1);
        assertThat(sum("reins_queue_oldest_seconds")).isEqualTo(30);
        assertThat(sum("reins_runs_ended")).isZero();
        assertThat(sum("reins_tokens")).isZero();
    }

    @Test
    void aRunCountsOnceHoweverOftenItsStateIsWritten() {
        metrics.startCounting();
        List.of(RunStatus.QUEUED, RunStatus.RUNNING, RunStatus.RUNNING, RunStatus.FAILED, RunStatus.FAILED)
                .forEach(status -> change("one", status));

        assertThat(sum("reins_runs")).isZero();
        assertThat(sum("reins_queue_wait_seconds")).isEqualTo(2);
        assertThat(sum("reins_phase_seconds")).isEqualTo(7);
        assertThat(sum("reins_run_failures")).isEqualTo(1);
        assertThat(sum("reins_tokens")).isEqualTo(110);
        assertThat(sum("reins_cost_usd")).isEqualTo(0.25);
    }

    private void change(String id, RunStatus status) {
        var run = new Run(
                id,
                null,
                status,
                null,
                "exec",
                Map.of(),
                Instant.EPOCH,
                status == RunStatus.QUEUED ? null : Instant.ofEpochSecond(2),
                null,
                0,
                null,
                null,
                new Usage(100, 10, 0.25),
                status == RunStatus.FAILED ? ErrorCode.TIMEOUT.error("Too slow") : null,
                List.of(),
                null,
                null,
                null,
                List.of(),
                List.of(),
                Map.of("queueMs", 2000L, "setupMs", 3000L, "agentMs", 4000L));
        var state = new StoredRun(RunKey.DEFAULT_TENANT, run, "", JournalIndex.NONE);
        metrics.onChange(state.key(), states.put(id, state), state);
    }

    private double sum(String name) {
        return registry.scrape().stream()
                .filter(metric -> metric.getMetadata().getName().equals(name))
                .findAny()
                .orElseThrow()
                .getDataPoints()
                .stream()
                .mapToDouble(point -> switch (point) {
                    case CounterDataPointSnapshot counter -> counter.getValue();
                    case GaugeDataPointSnapshot gauge -> gauge.getValue();
                    default -> ((HistogramDataPointSnapshot) point).getSum();
                })
                .sum();
    }
}
