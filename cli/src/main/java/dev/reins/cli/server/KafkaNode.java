package dev.reins.cli.server;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.loader.LoaderManifest;
import org.apache.kafka.image.publisher.MetadataPublisher;
import org.apache.kafka.metadata.BrokerRegistration;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ServerSocketFactory;
import org.slf4j.LoggerFactory;

/**
 * A controller and a broker, like {@link KafkaRaftServer}, but the broker starts only once its last session is fenced.
 *
 * <p>A killed broker that starts sooner finds itself still the leader, and begins to end the transactions that were
 * open. The fencing then leaves their partitions leaderless for a moment, and Kafka's coordinator takes those for
 * deleted and skips their markers. Readers under {@code read_committed} would never get past such a transaction.
 */
final class KafkaNode implements AutoCloseable {
    private static final Duration FENCING_PATIENCE = Duration.ofMinutes(2);

    private final ControllerServer controller;
    private final BrokerServer broker;

    KafkaNode(KafkaConfig config) {
        var stored = KafkaRaftServer.initializeLogDirs(config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
        var shared = new SharedServer(
                config,
                stored._1(),
                Time.SYSTEM,
                new Metrics(),
                CompletableFuture.completedFuture(
                        QuorumConfig.parseVoterConnections(config.quorumConfig().voters())),
                List.of(),
                new StandardFaultHandlerFactory(),
                ServerSocketFactory.INSTANCE);
        controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
        broker = new BrokerServer(shared);
        controller.startup();
        var fencing = new Fencing(config.nodeId(), new CompletableFuture<>());
        shared.loader()
                .installPublishers(List.of(fencing))
                .thenCompose(_ -> fencing.done())
                .orTimeout(FENCING_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        broker.startup();
    }

    @Override
    public void close() {
        broker.shutdown();
        controller.shutdown();
    }

    /** Kafka gives a publisher nothing until the metadata has been read to its end. */
    private record Fencing(int nodeId, CompletableFuture<Boolean> done) implements MetadataPublisher {
        @Override
        public String name() {
            return "reins-fencing";
        }

        @Override
        public void onMetadataUpdate(MetadataDelta delta, MetadataImage image, LoaderManifest manifest) {
            BrokerRegistration session = image.cluster().broker(nodeId);
            if (session == null || session.fenced()) {
                done.complete(true);
            }
        }

        @Override
        public void close() {}
    }
}
