package dev.reins.journal;

import dev.reins.schemas.kafka.Cluster;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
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
        return borrow(partition, consumer -> fetch(consumer, partition, from, to, each));
    }

    /** The value of the committed record with this key and timestamp. Empty if there is none, or none yet. */
    Optional<byte[]> find(TopicPartition partition, byte[] key, long timestamp) {
        return borrow(partition, consumer -> {
            OffsetAndTimestamp first = consumer.offsetsForTimes(Map.of(partition, timestamp), PATIENCE)
                    .get(partition);
            if (first == null) {
                return Optional.empty();
            }
            consumer.seek(partition, first.offset());
            ConsumerRecords<byte[], byte[]> records;
            do {
                records = consumer.poll(PATIENCE);
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (Arrays.equals(record.key(), key)) {
                        return Optional.ofNullable(record.value());
                    } else if (record.timestamp() > timestamp) {
                        return Optional.empty();
                    }
                }
            } while (!records.isEmpty() && consumer.currentLag(partition).orElse(0) > 0);
            return Optional.empty();
        });
    }

    /** Connects ahead of the first fetch. */
    void prepare(List<TopicPartition> partitions) {
        borrow(partitions.getFirst(), consumer -> consumer.endOffsets(partitions, PATIENCE));
    }

    private <T> T borrow(TopicPartition partition, Function<KafkaConsumer<byte[], byte[]>, T> use) {
        turns.acquireUninterruptibly();
        KafkaConsumer<byte[], byte[]> consumer = idle.pollFirst();
        try {
            if (consumer == null) {
                // A prefetch that waited at the end of the log would hold up the next caller's seek.
                consumer = cluster.consumer("replay", Map.of("fetch.max.wait.ms", "0", "max.poll.records", "100000"));
            }
            if (!consumer.assignment().contains(partition)) {
                consumer.assign(List.of(partition));
            }
            return use.apply(consumer);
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
