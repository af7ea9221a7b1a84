package dev.reins.gateway;

import dev.reins.journal.TopicFollower;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every run's latest state, from the runs topic. It may be read anywhere; listeners live on the event loop. */
final class RunBoard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunBoard.class);
    private static final Duration READY_PATIENCE = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final Context context;
    private final TopicFollower follower;
    private final Map<RunKey, StoredRun> runs = new ConcurrentHashMap<>();
    private final RunIndex index = new RunIndex();
    private final RunMetrics metrics = new RunMetrics(PrometheusRegistry.defaultRegistry, InstantSource.system());
    private final Map<RunKey, Set<Runnable>> runListeners = new HashMap<>();
    private final Set<Consumer<StoredRun>> watchers = new LinkedHashSet<>();

    /** Blocks until the topic has been read to its end. */
    RunBoard(Cluster cluster, Context context) {
        this.cluster = cluster;
        this.context = context;
        follower = new TopicFollower(
                cluster,
                "runs",
                TopicFollower.fromBeginning(cluster, Topic.RUNS),
                (_, records) -> records.forEach(this::apply));
        follower.start();
        metrics.startCounting();
    }

    private void apply(ConsumerRecord<byte[], byte[]> record) {
        RunKey key;
        StoredRun state;
        try {
            key = RunKey.parse(record.key());
            state = record.value() == null
                    ? null
                    : StoredRun.decode(record.value()).withPages(record.headers());
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the projector did not write", record.offset(), record.topic());
            return;
        }
        metrics.onChange(key, runs.get(key), state);
        index.replace(runs.get(key), state);
        runs.compute(key, (_, _) -> state);
        context.runOnContext(_ -> {
            List.copyOf(runListeners.getOrDefault(key, Set.of())).forEach(Runnable::run);
            if (state != null) {
                List.copyOf(watchers).forEach(watcher -> watcher.accept(state));
            }
        });
    }

    Optional<StoredRun> peek(RunKey run) {
        return Optional.ofNullable(runs.get(run));
    }

    /** Catches up before it says that there is no such run. */
    Future<StoredRun> find(RunKey run) {
        return peek(run)
                .map(Future::succeededFuture)
                .orElseGet(() -> latest(run).map(found -> found.orElseThrow(() -> Refusal.noSuchRun(run))));
    }

    /** At least as new as what any gateway had shown before this call. */
    Future<Optional<StoredRun>> latest(RunKey run) {
        return Future.fromCompletionStage(follower.catchUp(List.of(cluster.partitionOf(Topic.RUNS, run))), context)
                .map(_ -> peek(run));
    }

    /** The run's state once it is as wanted or final, or as it stands when the time is up. */
    Future<StoredRun> awaitState(RunKey run, Predicate<StoredRun> wanted, Duration patience) {
        return find(run).compose(_ -> {
            Promise<StoredRun> found = Promise.promise();
            Runnable look = () -> peek(run)
                    .filter(wanted.or(state -> state.run().status().isFinal()))
                    .ifPresent(found::tryComplete);
            Runnable stopListening = listen(run, look);
            look.run();
            return found.future()
                    .timeout(patience.toMillis(), TimeUnit.MILLISECONDS)
                    .recover(_ -> find(run))
                    .andThen(_ -> stopListening.run());
        });
    }

    RunQuery.Page list(RunQuery query) {
        return index.select(query);
    }

    Map<String, Integer> counts(String tenant) {
        return index.counts(tenant);
    }

    Future<?> checkReady() {
        return Future.fromCompletionStage(follower.catchUp(), context)
                .timeout(READY_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Calls the listener whenever the run changes or is erased. Returns how to stop. */
    Runnable listen(RunKey run, Runnable listener) {
        runListeners.computeIfAbsent(run, _ -> new LinkedHashSet<>()).add(listener);
        return () -> runListeners.computeIfPresent(
                run, (_, listeners) -> listeners.remove(listener) && listeners.isEmpty() ? null : listeners);
    }

    /** Calls the watcher with every new state of every run. Returns how to stop. */
    Runnable watch(Consumer<StoredRun> watcher) {
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    @Override
    public void close() {
        follower.close();
    }
}
