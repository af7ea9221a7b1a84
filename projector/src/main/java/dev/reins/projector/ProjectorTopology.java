package dev.reins.projector;

import dev.reins.projector.fold.FoldProcessor;
import dev.reins.projector.scheduler.SchedulerProcessor;
import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Two halves joined by the admissions topic: the scheduler, as one task, and the fold, partitioned like the journal. */
final class ProjectorTopology {
    private static final String SCHEDULER = "schedule";
    private static final String FOLD = "fold-runs";
    private static final Duration HEAD_START = Duration.ofMinutes(1);

    private ProjectorTopology() {}

    static Topology build(Function<Topic, String> names, SchedulerSettings scheduling) {
        var topology = new Topology();
        topology.addSource(
                        heartbeatsFirst(names.apply(Topic.LAUNCHERS)),
                        "orders",
                        names.apply(Topic.COMMANDS),
                        names.apply(Topic.LAUNCHERS))
                .addProcessor(
                        SCHEDULER, () -> new SchedulerProcessor(names.apply(Topic.COMMANDS), scheduling), "orders")
                .addStateStore(store(SchedulerProcessor.STORE), SCHEDULER);
        for (Topic output : List.of(Topic.ASSIGNMENTS, Topic.ADMISSIONS, Topic.REJECTIONS, Topic.LAUNCHERS)) {
            topology.addSink(output.name(), names.apply(output), SCHEDULER);
        }
        topology.addSource("facts", names.apply(Topic.ADMISSIONS), names.apply(Topic.JOURNAL))
                .addProcessor(FOLD, () -> new FoldProcessor(names.apply(Topic.JOURNAL)), "facts")
                .addStateStore(store(FoldProcessor.STORE), FOLD);
        for (Topic output : List.of(Topic.RUNS, Topic.EVENTS, Topic.ERASURES)) {
            topology.addSink(output.name(), names.apply(output), FOLD);
        }
        return topology.addSink(Topic.PAGES.name(), names.apply(Topic.PAGES), new PagePartitioner(), FOLD);
    }

    /**
     * Streams takes the earlier of its buffered records first. A submit should be judged knowing the launchers that have
     * already reported, and its sender's timestamp must neither hold it back nor, if negative, stop the thread.
     */
    private static TimestampExtractor heartbeatsFirst(String launchersTopic) {
        return (record, _) ->
                System.currentTimeMillis() - (record.topic().equals(launchersTopic) ? HEAD_START.toMillis() : 0);
    }

    /** In memory, since a finished run leaves little. The cache turns a transaction's many writes of a key into one. */
    private static StoreBuilder<?> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.ByteArray())
                .withCachingEnabled()
                .withLoggingEnabled(Topic.compactedSettings());
    }
}
