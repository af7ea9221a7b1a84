package dev.reins.projector;

import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import dev.reins.schemas.kafka.TopicSetup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The projector role: the scheduler and the fold, on Kafka Streams, and the eraser. */
public final class Projector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Projector.class);
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(5);

    private final KafkaStreams streams;
    private final ErasureWorker eraser;
    private final TransactionWatch transactions;
    private final CompletableFuture<Boolean> running = new CompletableFuture<>();

    /** @param instanceId the same across restarts, and different for each projector */
    public Projector(Cluster cluster, SchedulerSettings scheduling, String instanceId, Path stateDirectory) {
        streams = new KafkaStreams(
                ProjectorTopology.build(cluster::name, scheduling),
                new StreamsConfig(settings(cluster, instanceId, stateDirectory)),
                new StreamsClients(cluster.name(Topic.EVENTS)));
        streams.setUncaughtExceptionHandler(failure -> {
            if (!running.isDone()) {
                running.completeExceptionally(failure);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            }
            LOG.error("The projector failed, and starts again from its last transaction", failure);
            return StreamThreadExceptionResponse.REPLACE_THREAD;
        });
        streams.setStateListener((state, _) -> {
            if (state == KafkaStreams.State.RUNNING) {
                running.complete(true);
            }
        });
        eraser = new ErasureWorker(cluster);
        transactions = new TransactionWatch(cluster, applicationId(cluster));
    }

    /** Completes once the stores are restored and records are being processed. */
    public CompletableFuture<Boolean> start() {
        streams.start();
        eraser.start();
        transactions.start();
        return running.orTimeout(START_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Why it is not processing records, if it is not. */
    public Optional<String> problem() {
        KafkaStreams.State state = streams.state();
        return state == KafkaStreams.State.RUNNING ? Optional.empty() : Optional.of("Kafka Streams is " + state + ".");
    }

    private static String applicationId(Cluster cluster) {
        return cluster.prefix() + ".projector";
    }

    private static Map<String, Object> settings(Cluster cluster, String instanceId, Path stateDirectory) {
        var settings = new HashMap<>(cluster.connection());
        int replicas = TopicSetup.replicas(cluster);
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId(cluster));
        settings.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory.toString());
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        settings.putIfAbsent(StreamsConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
        // Output asks for its own commit at once; this only paces the commits of heartbeats, which cause none.
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 5000);
        // Neither half needs its two inputs in time order, so one never waits for the other.
        settings.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
        settings.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, replicas);
        TopicSetup.replicationSettings(replicas)
                .forEach((name, value) -> settings.put(StreamsConfig.topicPrefix(name), value));
        settings.put(StreamsConfig.topicPrefix("max.message.bytes"), Topic.MAX_RECORD_BYTES);
        settings.put(StreamsConfig.producerPrefix(ProducerConfig.MAX_REQUEST_SIZE_CONFIG), Topic.MAX_RECORD_BYTES);
        // A flood of lines makes several small events of each, which the default batch would send in many requests.
        // Each partition that is written takes a whole batch from the producer's 32 MiB.
        settings.put(
                StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG),
                cluster.partitions(Topic.JOURNAL).size() == 1 ? 1024 * 1024 : 256 * 1024);
        // A transaction's first batch is often sent back while the last one ends, and those behind it with it.
        settings.put(StreamsConfig.producerPrefix(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION), 1);
        // The default wait between the steps of back-to-back transactions would dominate a submit's latency.
        settings.put(StreamsConfig.producerPrefix(ProducerConfig.RETRY_BACKOFF_MS_CONFIG), 2);
        // A restart takes its old place at once, and a death is noticed as soon as brokers allow by default.
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), instanceId);
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG), 6000);
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG), 1000);
        settings.put(
                StreamsConfig.mainConsumerPrefix(ConsumerConfig.INTERCEPTOR_CLASSES_CONFIG),
                List.of(PollObserver.class));
        settings.put(StreamsConfig.mainConsumerPrefix(PollObserver.JOURNAL_TOPIC), cluster.name(Topic.JOURNAL));
        // The operating system sizes socket buffers better than Kafka does.
        settings.put(StreamsConfig.SEND_BUFFER_CONFIG, -1);
        settings.put(StreamsConfig.RECEIVE_BUFFER_CONFIG, -1);
        // Restoring ends with a fetch at the end of each changelog, which the next one would wait behind.
        settings.put(StreamsConfig.restoreConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 10);
        return settings;
    }

    @Override
    public void close() {
        transactions.close();
        eraser.close();
        streams.close(CLOSE_PATIENCE);
    }
}
