package dev.reins.schemas.kafka;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.RunKey;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A Kafka cluster and the prefix of our topics in it: the one place where clients are made. */
public final class Cluster implements AutoCloseable {
    public static final String DEFAULT_PREFIX = "reins";

    private static final Duration ADMIN_TIMEOUT = Duration.ofSeconds(15);
    /**
     * A frozen or unplugged broker closes no connection, and each client waits this long for it, often several times
     * over. By then its partitions have new leaders, as brokers' sessions last 9 s by default.
     */
    private static final String REQUEST_TIMEOUT_MS = "10000";

    private final Map<String, Object> connection = new HashMap<>();
    private final String prefix;
    private final Admin admin;
    private final Map<Topic, List<TopicPartition>> partitions = new ConcurrentHashMap<>();

    /** @param client a Kafka client properties file's content: addresses and credentials */
    public Cluster(Properties client, String prefix) {
        // Telemetry pushed to the broker costs threads and start-up time, and nothing reads it.
        connection.put("enable.metrics.push", "false");
        connection.put("request.timeout.ms", REQUEST_TIMEOUT_MS);
        client.forEach((name, value) -> connection.put(name.toString(), value));
        this.prefix = prefix;
        String timeout = String.valueOf(ADMIN_TIMEOUT.toMillis());
        this.admin = Admin.create(settings(
                "admin",
                Map.of(
                        "default.api.timeout.ms",
                        timeout,
                        "request.timeout.ms",
                        REQUEST_TIMEOUT_MS,
                        "retry.backoff.ms",
                        "20")));
    }

    public String prefix() {
        return prefix;
    }

    public String name(Topic topic) {
        return prefix + "." + topic.name().toLowerCase(Locale.ROOT);
    }

    /** The consumer group of those who erase journals. */
    public String eraserGroup() {
        return prefix + ".eraser";
    }

    /** The consumer group of those who erase from one store of artifacts. */
    public String eraserGroup(String storeId) {
        return eraserGroup() + "." + storeId;
    }

    public Map<String, Object> connection() {
        return Map.copyOf(connection);
    }

    public Admin admin() {
        return admin;
    }

    /** In order. Asked once, since the count may not change. */
    public List<TopicPartition> partitions(Topic topic) {
        return partitions.computeIfAbsent(topic, _ -> {
            String name = name(topic);
            var description = requireNonNull(
                    await(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
            return IntStream.range(0, description.partitions().size())
                    .mapToObj(i -> new TopicPartition(name, i))
                    .toList();
        });
    }

    public TopicPartition partitionOf(Topic topic, RunKey run) {
        List<TopicPartition> all = partitions(topic);
        return all.get(run.partition(all.size()));
    }

    /** For each partition, the offset below which all that has been committed so far lies. */
    public CompletableFuture<Map<TopicPartition, Long>> endOffsets(Collection<TopicPartition> of) {
        Map<TopicPartition, OffsetSpec> latest =
                of.stream().collect(Collectors.toMap(partition -> partition, _ -> OffsetSpec.latest()));
        return admin.listOffsets(latest, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                .all()
                .toCompletionStage()
                .thenApply(ends -> ends.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, end -> end.getValue().offset())))
                .toCompletableFuture();
    }

    /** An idempotent producer that waits for all replicas and sends at once, whatever the properties file says. */
    public Producer<byte[], byte[]> producer(String purpose, Map<String, String> tuning) {
        Map<String, Object> settings = settings(purpose, tuning);
        settings.put(ProducerConfig.ACKS_CONFIG, "all");
        settings.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, "true");
        settings.put(ProducerConfig.LINGER_MS_CONFIG, "0");
        settings.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, String.valueOf(Topic.MAX_RECORD_BYTES));
        settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A consumer of committed records that starts from the beginning and commits no offsets by itself. */
    public KafkaConsumer<byte[], byte[]> consumer(String purpose, Map<String, String> tuning) {
        Map<String, Object> settings = settings(purpose, tuning);
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
        // The operating system sizes socket buffers better than Kafka's 64 KiB.
        settings.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, "-1");
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private Map<String, Object> settings(String purpose, Map<String, String> tuning) {
        var settings = new HashMap<>(connection);
        settings.put("client.id", prefix + "-" + purpose);
        // Registering each client's metrics as MBeans is slow, and clients of one purpose would clash.
        settings.putIfAbsent("metric.reporters", "");
        settings.putAll(tuning);
        return settings;
    }

    /** Sends without blocking the caller, as the producer itself does while it lacks metadata or memory. */
    public static CompletableFuture<RecordMetadata> send(
            Producer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return producer.send(record).get();
                    } catch (InterruptedException | ExecutionException e) {
                        throw new KafkaException("Kafka did not store a record of " + record.topic(), e);
                    }
                },
                Thread::startVirtualThread);
    }

    public static <T> T await(KafkaFuture<T> call) {
        return await(call.toCompletionStage().toCompletableFuture());
    }

    /** The result of a call that has a deadline of its own; its failure is thrown unwrapped. */
    public static <T extends @Nullable Object> T await(CompletableFuture<T> call) {
        try {
            return call.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new KafkaException(e.getCause());
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
