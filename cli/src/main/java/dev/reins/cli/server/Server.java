package dev.reins.cli.server;

import dev.reins.cli.view.Wording;
import dev.reins.gateway.Gateway;
import dev.reins.gateway.GatewaySettings;
import dev.reins.launcher.Launcher;
import dev.reins.projector.Projector;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.TopicSetup;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the chosen roles together in this process. They still talk only through Kafka. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(20);
    private static final String IDENTITY = "identity.json";

    private final ServerOptions options;
    private final DataDirectory data;
    private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();

    public Server(ServerOptions options) {
        this.options = options;
        this.data = options.data();
    }

    /** Returns once every role is ready and {@code server.json} says so. */
    public void start() {
        try {
            startRoles();
        } catch (IOException e) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The data directory %s cannot be used: %s. Choose another with --data.".formatted(data.root(), e));
        } catch (KafkaException e) {
            Throwable cause = Wording.rootCause(e);
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "Reins could not start: %s.%s"
                            .formatted(
                                    cause,
                                    options.kafka() == null
                                            ? ""
                                            : " Check that the cluster in %s is up, and its credentials."
                                                    .formatted(options.kafka())));
        }
    }

    private void startRoles() throws IOException {
        Config config = Config.load(options.config(), data);
        Properties outside = options.kafka() == null ? null : ClientFiles.read(options.kafka());
        started.push(data.lock());
        data.recordConfig(config);
        Identity identity = identity();
        if (outside == null) {
            started.push(new EmbeddedBroker(data.subdirectory("kafka"), identity));
        }
        Properties client = outside != null ? outside : EmbeddedBroker.clientSettings(identity);
        Path clientFile = data.writePrivate("kafka.properties", ClientFiles.properties(client));
        data.writePrivate("kcat.conf", ClientFiles.forLibrdkafka(client));
        var cluster = new Cluster(client, config.topicPrefix());
        started.push(cluster);
        TopicSetup.ensure(cluster);

        CompletableFuture<Boolean> projecting = CompletableFuture.completedFuture(true);
        if (has(Role.PROJECTOR)) {
            var projector = new Projector(cluster, config.scheduling(), identity.id(), data.subdirectory("streams"));
            started.push(projector);
            projecting = projector.start();
        }
        deployVerticles(cluster, config, identity);
        Cluster.await(projecting);

        String url = has(Role.GATEWAY) ? "http://127.0.0.1:" + identity.gatewayPort() : null;
        var info = new ServerInfo(
                ProcessHandle.current().pid(), url, url == null ? null : identity.token(), clientFile.toString());
        Path infoFile = data.writePrivate(data.serverInfo().getFileName().toString(), Json.bytes(info));
        started.push(() -> Files.deleteIfExists(infoFile));
        LOG.info("Ready{} with roles {} and data in {}", url == null ? "" : " at " + url, options.roles(), data.root());
    }

    private void deployVerticles(Cluster cluster, Config config, Identity identity) throws IOException {
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(2)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        started.push(() -> vertx.close().await(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
        List<Future<String>> deployments = new ArrayList<>();
        if (has(Role.GATEWAY)) {
            deployments.add(vertx.deployVerticle(
                    new Gateway(cluster, new GatewaySettings("127.0.0.1", identity.gatewayPort(), identity.token()))));
        }
        if (has(Role.LAUNCHER)) {
            deployments.add(vertx.deployVerticle(
                    new Launcher(cluster, LauncherWiring.settings(config, options, identity.id()))));
        }
        Cluster.await(Future.all(deployments).toCompletionStage().toCompletableFuture());
    }

    private Identity identity() throws IOException {
        Path file = data.root().resolve(IDENTITY);
        Identity known = Files.exists(file) ? Json.read(Files.readAllBytes(file), Identity.class) : Identity.generate();
        var ports = new Ports();
        Identity identity = known.withPorts(
                has(Role.GATEWAY) ? gatewayPort(ports, known.gatewayPort()) : known.gatewayPort(),
                has(Role.KAFKA) ? ports.preferably(known.brokerPort()) : known.brokerPort(),
                has(Role.KAFKA) ? ports.preferably(known.controllerPort()) : known.controllerPort());
        data.writePrivate(IDENTITY, Json.bytes(identity));
        return identity;
    }

    private int gatewayPort(Ports ports, int last) {
        Integer asked = options.port();
        if (asked != null && asked != 0) {
            return ports.exactly(asked);
        }
        return ports.preferably(asked == null && last == 0 ? Ports.DEFAULT_GATEWAY : last);
    }

    private boolean has(Role role) {
        return options.roles().contains(role);
    }

    @Override
    public void close() {
        for (AutoCloseable part = started.poll(); part != null; part = started.poll()) {
            try {
                part.close();
            } catch (Exception e) {
                LOG.warn("A part of the server did not stop cleanly: {}", e.toString());
            }
        }
    }
}
