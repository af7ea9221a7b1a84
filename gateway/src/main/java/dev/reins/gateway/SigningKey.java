package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The installation's key for run tokens: the first record of the keys topic. Kafka is all that gateways share, and
 * those that find the topic empty at once still agree on which record came first.
 */
final class SigningKey {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int BYTES = 32;

    private final Cluster cluster;
    private final Context context;
    private @Nullable Future<byte[]> key;

    SigningKey(Cluster cluster, Context context) {
        this.cluster = cluster;
        this.context = context;
    }

    /** Read when it is first needed. Call it on the event loop. */
    Future<byte[]> get() {
        if (key == null || key.failed()) {
            key = Future.fromCompletionStage(
                    CompletableFuture.supplyAsync(this::load, Thread::startVirtualThread), context);
        }
        return key;
    }

    private byte[] load() {
        TopicPartition partition = cluster.partitions(Topic.KEYS).getFirst();
        if (requireNonNull(Cluster.await(cluster.endOffsets(List.of(partition))).get(partition)) == 0) {
            propose();
        }
        try (var consumer = cluster.consumer("keys", Map.of("fetch.max.wait.ms", "20"))) {
            consumer.assign(List.of(partition));
            List<ConsumerRecord<byte[], byte[]>> records =
                    consumer.poll(PATIENCE).records(partition);
            if (records.isEmpty()) {
                throw new KafkaException("No key was read from " + partition);
            }
            return records.getFirst().value();
        }
    }

    private void propose() {
        byte[] random = new byte[BYTES];
        new SecureRandom().nextBytes(random);
        // A name of its own, so that compaction keeps the first.
        byte[] name = UUID.randomUUID().toString().getBytes(UTF_8);
        String patience = String.valueOf(PATIENCE.toMillis());
        try (var producer = cluster.producer(
                "keys",
                Map.of("max.block.ms", patience, "delivery.timeout.ms", patience, "request.timeout.ms", patience))) {
            Cluster.await(Cluster.send(producer, new ProducerRecord<>(cluster.name(Topic.KEYS), name, random)));
        }
    }
}
