package dev.reins.projector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Sees that erased text leaves a quiet cluster too. Kafka compacts only closed segments, and closes an old one only when
 * something is appended, so for a while after an erasure this appends a tombstone that belongs to no run.
 */
final class SegmentCloser implements AutoCloseable {
    private static final byte[] NO_RUN = "-/-".getBytes(UTF_8);
    private static final int NUDGES_PER_LAG = 24;
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(250);
    private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);

    private final Cluster cluster;
    private final Producer<byte[], byte[]> producer;
    private Instant last = Instant.EPOCH;

    SegmentCloser(Cluster cluster) {
        this.cluster = cluster;
        producer = cluster.producer("segments", Map.of());
    }

    /** Returns how soon to call again. */
    Duration nudgeIfDue() {
        Duration interval = interval();
        if (!Instant.now().isBefore(last.plus(interval))) {
            for (Topic topic : List.of(Topic.JOURNAL, Topic.PAGES, Topic.RUNS, Topic.ASSIGNMENTS)) {
                cluster.partitions(topic).forEach(partition -> {
                    var _ = producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), NO_RUN, null));
                });
            }
            last = Instant.now();
        }
        return interval;
    }

    /** By the journal's own setting, which the operator may change. */
    private Duration interval() {
        var journal = new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(Topic.JOURNAL));
        var settings = requireNonNull(
                Cluster.await(cluster.admin().describeConfigs(List.of(journal)).all())
                        .get(journal));
        long lagMillis = Long.parseLong(settings.get("max.compaction.lag.ms").value());
        return Duration.ofMillis(
                Math.clamp(lagMillis / NUDGES_PER_LAG, SHORTEST_INTERVAL.toMillis(), LONGEST_INTERVAL.toMillis()));
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
