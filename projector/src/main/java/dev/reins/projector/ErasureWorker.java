package dev.reins.projector;

import static java.util.Objects.requireNonNull;

import dev.reins.journal.JournalEraser;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the erasures that the fold asks for, outside Streams because the journal takes no transactions. It moves
 * on only once one is done, so each is retried until then.
 */
final class ErasureWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ErasureWorker.class);
    private static final Duration POLL = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private volatile boolean closed;

    ErasureWorker(Cluster cluster) {
        this.cluster = cluster;
        this.consumer = cluster.consumer(
                "erasures",
                Map.of("group.id", cluster.eraserGroup(), "max.poll.records", "1", "fetch.max.wait.ms", "5000"));
    }

    void start() {
        TopicPartition partition = cluster.partitions(Topic.ERASURES).getFirst();
        consumer.assign(List.of(partition));
        Thread.ofPlatform().name("reins-eraser").daemon().start(() -> work(partition));
    }

    private void work(TopicPartition partition) {
        try (var eraser = new JournalEraser(cluster);
                var closer = new SegmentCloser(cluster)) {
            while (!closed) {
                try {
                    Duration wait =
                            hasErasedLately(partition) ? Collections.min(List.of(POLL, closer.nudgeIfDue())) : POLL;
                    for (ConsumerRecord<byte[], byte[]> request : consumer.poll(wait)) {
                        consumer.seek(partition, request.offset());
                        erase(eraser, request);
                        consumer.seek(partition, request.offset() + 1);
                        consumer.commitSync(Map.of(partition, new OffsetAndMetadata(request.offset() + 1)));
                    }
                } catch (WakeupException _) {
                    // Only close() wakes the consumer.
                } catch (KafkaException e) {
                    LOG.warn("An erasure is not done yet, trying again: {}", e.toString());
                    LockSupport.parkNanos(RETRY.toNanos());
                }
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** Requests age out of their topic long after their text is due to be compacted. */
    private boolean hasErasedLately(TopicPartition partition) {
        var first = cluster.admin()
                .listOffsets(Map.of(partition, OffsetSpec.earliest()))
                .partitionResult(partition);
        return Cluster.await(first).offset() < consumer.position(partition);
    }

    private static void erase(JournalEraser eraser, ConsumerRecord<byte[], byte[]> request) {
        RunKey run;
        JournalIndex index;
        try {
            run = RunKey.parse(request.key());
            index = requireNonNull(Json.read(request.value(), JournalIndex.class));
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the fold did not write", request.offset(), request.topic());
            return;
        }
        eraser.erase(run, index);
    }

    @Override
    public void close() {
        closed = true;
        consumer.wakeup();
    }
}
