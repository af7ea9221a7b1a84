package dev.reins.artifacts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Erases the artifacts of erased runs, and moves on only once that is done. It keeps its own place in the erasures
 * topic, so that a store that is down holds back no journal's erasure.
 */
public final class ArtifactEraser implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ArtifactEraser.class);
    private static final Duration POLL = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final ArtifactStore store;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private volatile boolean closed;

    /** @param storeId the same for all that erase from the same store, and different for others */
    public ArtifactEraser(Cluster cluster, ArtifactStore store, String storeId) {
        this.store = store;
        this.consumer = cluster.consumer(
                "artifact-erasures",
                Map.of("group.id", cluster.eraserGroup(storeId), "max.poll.records", "1", "fetch.max.wait.ms", "5000"));
        TopicPartition partition = cluster.partitions(Topic.ERASURES).getFirst();
        consumer.assign(List.of(partition));
        Thread.ofPlatform().name("reins-artifact-eraser").daemon().start(() -> work(partition));
    }

    private void work(TopicPartition partition) {
        try {
            while (!closed) {
                try {
                    for (ConsumerRecord<byte[], byte[]> request : consumer.poll(POLL)) {
                        consumer.seek(partition, request.offset());
                        erase(request.key());
                        consumer.seek(partition, request.offset() + 1);
                        consumer.commitSync(Map.of(partition, new OffsetAndMetadata(request.offset() + 1)));
                    }
                } catch (WakeupException _) {
                    // Only close() wakes the consumer.
                } catch (IOException | Refusal | KafkaException e) {
                    LOG.warn("A run's artifacts are not erased from {} yet, trying again: {}", store, e.toString());
                    LockSupport.parkNanos(RETRY.toNanos());
                }
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** A key that the fold did not write must not become a path. */
    private void erase(byte @Nullable [] key) throws IOException {
        String[] names = key == null ? new String[0] : new String(key, UTF_8).split("/", -1);
        if (names.length == 2 && Stream.of(names).allMatch(Field::isIdentifier)) {
            store.erase(new RunKey(names[0], names[1]));
        }
    }

    @Override
    public void close() {
        closed = true;
        consumer.wakeup();
    }
}
