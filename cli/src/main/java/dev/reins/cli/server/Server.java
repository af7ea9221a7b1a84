package dev.reins.cli.server;

import dev.reins.artifacts.ArtifactEraser;
import dev.reins.cli.view.Wording;
import dev.reins.gateway.Gateway;
import dev.reins.gateway.GatewaySettings;
import dev.reins.launcher.Launcher;
import dev.reins.launcher.artifacts.ArtifactSettings;
import dev.reins.projector.Projector;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import dev.reins.schemas.kafka.TopicSetup;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.jspecify.annotations.Nullable;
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
    public ServerInfo start() {
        try {
            return startRoles();
        } catch (IOException e) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The data directory %s cannot be used: %s. Choose another with --data.".formatted(data.root(), e));
        } catch (KafkaException e) {
            Throwable cause = Wording.rootCause(e);
            if (cause instanceof AuthorizationException refused) {
                throw TopicSetup.denied("all that it needs (%s)".formatted(refused.getMessage()));
            }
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

    private ServerInfo startRoles() throws IOException {
        LogFormat.choose(System.getenv());
        Config config = Config.load(options.config(), data);
        Properties outside = options.kafka() == null ? null : ClientFiles.read(options.kafka());
        started.push(data.lock());
        data.recordConfig(config);
        Identity identity = identity(config);
        String token = has(Role.GATEWAY) ? GatewaySection.token(System.getenv(), identity.token()) : null;
        GatewaySettings gateway = token == null
                ? null
                : config.gateway()
                        .settings(identity.gatewayPort(), token, config.tenants(), config.vault(System.getenv()));
        if (outside == null) {
            started.push(new EmbeddedBroker(
                    data.subdirectory("kafka"), config.kafka().host(), identity));
        }
        Properties client = outside != null
                ? outside
                : EmbeddedBroker.clientSettings(config.kafka().host(), identity);
        Path clientFile = data.writePrivate("kafka.properties", ClientFiles.properties(client));
        data.writePrivate("kcat.conf", ClientFiles.forLibrdkafka(client));
        var cluster = new Cluster(client, config.topicPrefix());
        started.push(cluster);
        // No other process can erase from this one's data directory.
        boolean own = config.artifacts().inDataDirectory();
        boolean erasesArtifacts = has(own ? Role.LAUNCHER : Role.PROJECTOR);
        String storeId = own ? identity.id() : "artifacts";
        TopicSetup.ensure(cluster, KafkaNeeds.topics(options.roles(), erasesArtifacts));
        if (outside != null && erasesArtifacts) {
            KafkaNeeds.requireGroup(cluster, cluster.eraserGroup(storeId));
        }
        if (outside != null && has(Role.PROJECTOR)) {
            KafkaNeeds.requireGroup(cluster, cluster.eraserGroup());
        }

        CompletableFuture<Boolean> projecting = CompletableFuture.completedFuture(true);
        Projector projector = null;
        if (has(Role.PROJECTOR)) {
            projector = new Projector(cluster, config.scheduling(), identity.id(), data.subdirectory("streams"));
            started.push(projector);
            projecting = projector.start();
        }
        ArtifactSettings artifacts = config.artifacts().settings(data, config.vault(System.getenv()));
        if (erasesArtifacts) {
            started.push(new ArtifactEraser(cluster, artifacts.store(), storeId));
        }
        HealthProbe health = deployVerticles(cluster, config, identity, gateway, artifacts);
        awaitProjector(cluster, projecting);
        if (projector != null) {
            health.watchBlocking(Role.PROJECTOR, projector::problem);
        }
        if (config.health().port() != null) {
            Cluster.await(health.listen(config.health().host(), config.health().port())
                    .toCompletionStage()
                    .toCompletableFuture());
        }

        String url = gateway == null ? null : config.gateway().url(gateway.port());
        var info = new ServerInfo(
                ProcessHandle.current().pid(), url, token, config.gateway().caFile(), clientFile.toString());
        Path infoFile = data.writePrivate(data.serverInfo().getFileName().toString(), Json.bytes(info));
        started.push(() -> Files.deleteIfExists(infoFile));
        LOG.info("Ready{} with roles {} and data in {}", url == null ? "" : " at " + url, options.roles(), data.root());
        return info;
    }

    private static void awaitProjector(Cluster cluster, CompletableFuture<Boolean> projecting) {
        try {
            Cluster.await(projecting);
        } catch (KafkaException e) {
            // Kafka's own message names no id.
            if (Wording.rootCause(e) instanceof TransactionalIdAuthorizationException) {
                throw TopicSetup.denied("WRITE on transactional ids %s.projector-*".formatted(cluster.prefix()));
            }
            throw e;
        }
    }

    private HealthProbe deployVerticles(
            Cluster cluster,
            Config config,
            Identity identity,
            @Nullable GatewaySettings gatewaySettings,
            ArtifactSettings artifacts)
            throws IOException {
        Vertx vertx = Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(2)
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
        started.push(() -> vertx.close().await(STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
        var health = new HealthProbe(vertx);
        options.roles().forEach(role -> health.watch(role, () -> Future.failedFuture("It is still starting.")));
        // Every role needs Kafka, whether or not it is in this process, and may read the runs topic.
        health.watchBlocking(Role.KAFKA, () -> {
            Cluster.await(cluster.endOffsets(cluster.partitions(Topic.RUNS)));
            return Optional.empty();
        });
        List<Future<String>> deployments = new ArrayList<>();
        if (gatewaySettings != null) {
            var gateway = new Gateway(cluster, gatewaySettings, artifacts.store(), health);
            deployments.add(
                    vertx.deployVerticle(gateway).andThen(_ -> health.watch(Role.GATEWAY, gateway::checkReady)));
        }
        if (has(Role.LAUNCHER)) {
            var launcher = new Launcher(cluster, LauncherWiring.settings(config, options, identity, artifacts));
            deployments.add(vertx.deployVerticle(launcher)
                    .andThen(_ -> health.watchBlocking(Role.LAUNCHER, launcher::problem)));
        }
        Cluster.await(Future.all(deployments).toCompletionStage().toCompletableFuture());
        return health;
    }

    private Identity identity(Config config) throws IOException {
        Path file = data.root().resolve(IDENTITY);
        Identity known = Files.exists(file) ? Json.read(Files.readAllBytes(file), Identity.class) : Identity.generate();
        var ports = new Ports();
        InetAddress loopback = InetAddress.ofLiteral(Ports.LOOPBACK);
        if (config.health().port() != null) {
            ports.exactly(
                    Ports.own("health.host", config.health().host()),
                    config.health().port(),
                    "Choose another as health.port.");
        }
        Identity identity = known.withPorts(
                has(Role.GATEWAY) ? gatewayPort(ports, config, known.gatewayPort()) : known.gatewayPort(),
                has(Role.KAFKA) ? brokerPort(ports, config, known.brokerPort()) : known.brokerPort(),
                has(Role.KAFKA) ? ports.preferably(loopback, known.controllerPort()) : known.controllerPort(),
                has(Role.LAUNCHER) ? config.services().choosePort(ports, known.servicesPort()) : known.servicesPort());
        data.writePrivate(IDENTITY, Json.bytes(identity));
        return identity;
    }

    private int gatewayPort(Ports ports, Config config, int last) {
        InetAddress address = Ports.own("gateway.host", config.gateway().host());
        Integer asked = options.port();
        if (asked != null && asked != 0) {
            return ports.exactly(address, asked, "Choose another with --port; 0 picks a free one.");
        }
        return ports.preferably(address, asked == null && last == 0 ? Ports.DEFAULT_GATEWAY : last);
    }

    private static int brokerPort(Ports ports, Config config, int last) {
        InetAddress address = Ports.own("kafka.host", config.kafka().host());
        if (address.isAnyLocalAddress()) {
            throw Field.invalid(
                    "kafka.host", "is also where clients are sent, so it must be one name or address, not all");
        }
        return ports.preferably(address, last);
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
