package dev.reins.journal;

import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows all partitions of some topics on a thread of its own, and can tell when it has caught up. */
public final class TopicFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicFollower.class);
    private static final Duration POLL = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration CATCH_UP_PATIENCE = Duration.ofSeconds(15);

    private final Cluster cluster;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Listener listener;
    private final List<TopicPartition> partitions;
    private final Map<TopicPartition, Long> positions = new ConcurrentHashMap<>();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final Thread thread;
    private volatile boolean closed;

    /** Called on the follower's thread. */
    @FunctionalInterface
    public interface Listener {
        void onRecords(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records);
    }

    private record Waiter(Map<TopicPartition, Long> ends, CompletableFuture<@Nullable Void> reached) {}

    /** @param starts each partition to follow, and its first offset */
    public TopicFollower(Cluster cluster, String purpose, Map<TopicPartition, Long> starts, Listener listener) {
        this.cluster = cluster;
        this.listener = listener;
        this.partitions = List.copyOf(starts.keySet());
        // The broker answers a waiting fetch as soon as there is a record, so a long wait only makes idling cheaper.
        this.consumer = cluster.consumer(purpose, Map.of("fetch.max.wait.ms", "5000", "max.poll.records", "10000"));
        consumer.assign(partitions);
        starts.forEach(consumer::seek);
        positions.putAll(starts);
        thread = Thread.ofPlatform().name("reins-" + purpose).daemon().unstarted(this::follow);
    }

    public static Map<TopicPartition, Long> fromBeginning(Cluster cluster, Topic topic) {
        return cluster.partitions(topic).stream().collect(Collectors.toMap(partition -> partition, _ -> 0L));
    }

    public static Map<TopicPartition, Long> fromEnd(Cluster cluster, Topic topic) {
        return Cluster.await(cluster.endOffsets(cluster.partitions(topic)));
    }

    /** Starts following, without waiting. */
    public void begin() {
        thread.start();
    }

    /** Starts following, and returns once all that is there now has been read. Fails only if reading stalls. */
    public void start() {
        begin();
        Map<TopicPartition, Long> ends = Cluster.await(cluster.endOffsets(partitions));
        while (true) {
            Map<TopicPartition, Long> before = Map.copyOf(positions);
            try {
                Cluster.await(reach(ends));
                return;
            } catch (KafkaException e) {
                if (before.equals(positions)) {
                    throw e;
                }
            }
        }
    }

    /** Completes once the listener has had every record that was committed before this call. */
    public CompletableFuture<@Nullable Void> catchUp() {
        return catchUp(partitions);
    }

    public CompletableFuture<@Nullable Void> catchUp(Collection<TopicPartition> some) {
        return cluster.endOffsets(some).<@Nullable Void>thenCompose(this::reach);
    }

    private CompletableFuture<@Nullable Void> reach(Map<TopicPartition, Long> ends) {
        var waiter = new Waiter(ends, new CompletableFuture<>());
        waiters.add(waiter);
        releaseWaiters();
        return waiter.reached().orTimeout(CATCH_UP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void follow() {
        while (!closed) {
            try {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                records.partitions().forEach(partition -> listener.onRecords(partition, records.records(partition)));
                // Transaction markers move a position with no record to show for it.
                records.nextOffsets().forEach((partition, next) -> positions.put(partition, next.offset()));
                releaseWaiters();
            } catch (WakeupException _) {
                // Only close() wakes the consumer.
            } catch (KafkaException e) {
                LOG.warn(
                        "Cannot read {}, trying again: {}",
                        partitions.getFirst().topic(),
                        e.toString());
                LockSupport.parkNanos(RETRY.toNanos());
            }
        }
        closeAtOnce(consumer);
    }

    private void releaseWaiters() {
        waiters.removeIf(waiter -> {
            if (waiter.ends().entrySet().stream()
                    .allMatch(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue())) {
                waiter.reached().complete(null);
            }
            return waiter.reached().isDone();
        });
    }

    static void closeAtOnce(KafkaConsumer<?, ?> consumer) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    @Override
    public void close() {
        closed = true;
        consumer.wakeup();
    }
}
