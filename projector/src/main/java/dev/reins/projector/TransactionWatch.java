package dev.reins.projector;

import dev.reins.schemas.kafka.Cluster;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the projector's transactions that Kafka has ended but left open in a partition, where readers cannot pass them.
 * A coordinator does that when the partition has no leader at the moment (KAFKA-20734). One that is known to have been
 * aborted is aborted again. Any other is only reported, since its records may have been committed.
 */
final class TransactionWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final String OFFSETS_TOPIC = "__consumer_offsets";

    private final Cluster cluster;
    private final Admin admin;
    private final String applicationId;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("reins-transactions").daemon().factory());
    private Set<Open> lastSeen = Set.of();

    /** Equal from one look to the next only if nothing has happened to it. */
    private record Open(TopicPartition partition, ProducerState producer) {}

    TransactionWatch(Cluster cluster, String applicationId) {
        this.cluster = cluster;
        this.admin = cluster.admin();
        this.applicationId = applicationId;
    }

    void start() {
        var _ = timer.scheduleWithFixedDelay(this::look, INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    private void look() {
        try {
            Set<Open> open = openTransactions();
            List<Open> lingering = open.stream().filter(lastSeen::contains).toList();
            lastSeen = open;
            lingering.forEach(this::examine);
        } catch (KafkaException e) {
            if (!timer.isShutdown()) {
                LOG.warn("Cannot look for hanging transactions, and will try again: {}", e.toString());
            }
        }
    }

    private Set<Open> openTransactions() {
        List<String> topics =
                Cluster.await(admin.listTopics(new ListTopicsOptions().listInternal(true))
                                .names())
                        .stream()
                        .filter(topic -> topic.startsWith(cluster.prefix() + ".") || topic.equals(OFFSETS_TOPIC))
                        .toList();
        return openIn(Cluster.await(admin.describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .filter(partition -> partition.leader() != null)
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
                .toList());
    }

    private Set<Open> openIn(List<TopicPartition> partitions) {
        Set<Open> open = new HashSet<>();
        Cluster.await(admin.describeProducers(partitions).all())
                .forEach((partition, state) -> state.activeProducers().stream()
                        .filter(producer ->
                                producer.currentTransactionStartOffset().isPresent())
                        .forEach(producer -> open.add(new Open(partition, producer))));
        return open;
    }

    private void examine(Open open) {
        TransactionDescription latest = latestOf(open.producer().producerId()).orElse(null);
        // The partition is asked again last, as the marker may have arrived meanwhile.
        if (latest == null
                || latest.topicPartitions().contains(open.partition())
                || !openIn(List.of(open.partition())).contains(open)) {
            return;
        }
        ProducerState producer = open.producer();
        long start = producer.currentTransactionStartOffset().orElseThrow();
        // The end of each transaction raises its producer's epoch by one.
        if (latest.state() == TransactionState.COMPLETE_ABORT
                && latest.producerEpoch() == producer.producerEpoch() + 1) {
            abort(open.partition(), producer, start);
        } else {
            LOG.error(
                    "Kafka ended a transaction but left it open in {} at offset {}, so nothing after it can be read and runs may stall. It may have been committed. If this lasts, give up its records with: kafka-transactions.sh --bootstrap-server BROKER abort --topic {} --partition {} --start-offset {}",
                    open.partition(),
                    start,
                    open.partition().topic(),
                    open.partition().partition(),
                    start);
        }
    }

    private void abort(TopicPartition partition, ProducerState producer, long start) {
        LOG.warn(
                "Kafka aborted a transaction but left it open in {} at offset {}. Aborting it there.",
                partition,
                start);
        try {
            Cluster.await(admin.abortTransaction(new AbortTransactionSpec(
                            partition,
                            producer.producerId(),
                            (short) producer.producerEpoch(),
                            producer.coordinatorEpoch().orElse(0)))
                    .all());
        } catch (ClusterAuthorizationException _) {
            LOG.error(
                    "The projector lacks the ACL Alter on the cluster, so runs may stall until you run: kafka-transactions.sh --bootstrap-server BROKER abort --topic {} --partition {} --start-offset {}",
                    partition.topic(),
                    partition.partition(),
                    start);
        }
    }

    /** Empty if the producer is not a projector's. */
    private Optional<TransactionDescription> latestOf(long producerId) {
        return Cluster.await(
                        admin.listTransactions(new ListTransactionsOptions().filterProducerIds(List.of(producerId)))
                                .all())
                .stream()
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith(applicationId + "-"))
                .findAny()
                .map(id -> Cluster.await(admin.describeTransactions(List.of(id)).description(id)));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
