package dev.reins.journal;

import dev.reins.schemas.kafka.Cluster;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads stretches of partitions that are known to exist, on a few consumers that all callers take turns with. */
final class Fetcher implements AutoCloseable {
    static final int CONSUMERS = 4;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Cluster cluster;
    private final Semaphore turns = new Semaphore(CONSUMERS, true);
    private final Deque<KafkaConsumer<byte[], byte[]>> idle = new ConcurrentLinkedDeque<>();
    private volatile boolean closed;

    Fetcher(Cluster cluster) {
        this.cluster = cluster;
    }

    /** One fetch. Gives the records in {@code [from, to)} that it brought, and returns the offset to go on from. */
    long fetch(TopicPartition partition, long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        turns.acquireUninterruptibly();
        KafkaConsumer<byte[], byte[]> consumer = idle.pollFirst();
        try {
            if (consumer == null) {
                // A prefetch that waited at the end of the log would hold up the next caller's seek.
                consumer = cluster.consumer("replay", Map.of("fetch.max.wait.ms", "0", "max.poll.records", "100000"));
            }
            return fetch(consumer, partition, from, to, each);
        } finally {
            if (consumer != null) {
                // The last one used has prefetched what its caller most likely wants next.
                idle.addFirst(consumer);
            }
            turns.release();
            if (closed) {
                close();
            }
        }
    }

    private static long fetch(
            KafkaConsumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long from,
            long to,
            Consumer<ConsumerRecord<byte[], byte[]>> each) {
        if (!consumer.assignment().contains(partition)) {
            consumer.assign(List.of(partition));
        }
        consumer.seek(partition, from);
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(PATIENCE)) {
            if (record.offset() >= to) {
                break;
            }
            each.accept(record);
        }
        long reached = consumer.position(partition, PATIENCE);
        if (reached <= from) {
            throw new KafkaException(
                    "Kafka did not serve %s at offset %d within %d s".formatted(partition, from, PATIENCE.toSeconds()));
        }
        return Math.min(reached, to);
    }

    void fetchAll(TopicPartition partition, long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        for (long offset = from; offset < to; ) {
            offset = fetch(partition, offset, to, each);
        }
    }

    @Override
    public void close() {
        closed = true;
        for (var consumer = idle.poll(); consumer != null; consumer = idle.poll()) {
            TopicFollower.closeAtOnce(consumer);
        }
    }
}
