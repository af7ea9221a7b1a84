package dev.reins.launcher.visits;

import static java.util.Objects.requireNonNull;

import dev.reins.journal.TopicFollower;
import dev.reins.launcher.LauncherSettings;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Visit;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The launcher's side of services and files: answers the asks in the visits topic, and serves the links that it gives. */
public final class Visits extends VerticleBase {
    private static final Logger LOG = LoggerFactory.getLogger(Visits.class);
    private static final int MAX_ASKS = 16;
    private static final int MAX_DOWNLOADS = 16;
    private static final int MAX_CONNECTIONS = 2048;
    private static final int MAX_HEAD_BYTES = 32 * 1024;
    private static final Duration IDLE = Duration.ofMinutes(10);
    private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(15);
    /** Of this launcher's own, since the gateway's clock may differ. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Cluster cluster;
    private final VisitSettings settings;
    private final Producer<byte[], byte[]> producer;
    private final Locator locator;
    private final TopicFollower follower;
    private final Allowance asks = new Allowance(MAX_ASKS, "requests for services and files under way");
    /** For each ask that is being looked at, the offset of the first word that a launcher has taken it. */
    private final Map<String, CompletableFuture<Long>> firstTaken = new ConcurrentHashMap<>();

    private volatile @Nullable Concierge concierge;
    private int connections;

    /**
     * Blocks, as it asks Kafka for offsets.
     *
     * @param stays gives those of the runs that this boot owns
     */
    public Visits(
            Cluster cluster,
            LauncherSettings settings,
            String bootId,
            Producer<byte[], byte[]> producer,
            Supplier<Map<RunKey, Stay>> stays) {
        this.cluster = cluster;
        this.settings = settings.visits();
        this.producer = producer;
        locator = new Locator(cluster, settings, bootId, stays);
        follower = new TopicFollower(
                cluster,
                "visits",
                TopicFollower.fromEnd(cluster, Topic.VISITS),
                (_, records) -> records.forEach(this::onRecord));
    }

    @Override
    public Future<?> start() {
        var links = new Links(vertx, settings);
        concierge =
                new Concierge(context, settings, locator, links, new Allowance(MAX_DOWNLOADS, "downloads under way"));
        var options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setHandle100ContinueAutomatically(true)
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxHeaderSize(MAX_HEAD_BYTES)
                .setIdleTimeout((int) IDLE.toSeconds());
        return vertx.createHttpServer(options)
                .connectionHandler(this::admit)
                .exceptionHandler(_ -> {})
                .requestHandler(links)
                .listen(settings.port(), settings.host())
                .onSuccess(_ -> {
                    locator.start();
                    follower.begin();
                });
    }

    private void admit(HttpConnection connection) {
        connection.closeHandler(_ -> connections--).exceptionHandler(_ -> {});
        if (++connections > MAX_CONNECTIONS) {
            connection.close();
        }
    }

    private void onRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            switch (Json.read(record.value(), Visit.class)) {
                case Visit.Ask ask -> {
                    var first = new CompletableFuture<Long>();
                    if (firstTaken.putIfAbsent(ask.id(), first) == null) {
                        Thread.startVirtualThread(() -> consider(ask, first));
                    }
                }
                case Visit.Taken(String id) ->
                    Optional.ofNullable(firstTaken.get(id)).ifPresent(first -> first.complete(record.offset()));
                case Visit.Answer _ -> {}
            }
        } catch (RuntimeException _) {
            LOG.warn("Skipping offset {} of {}, which is not a visit", record.offset(), record.topic());
        }
    }

    private void consider(Visit.Ask ask, CompletableFuture<Long> first) {
        try {
            try {
                var taken = new CountDownLatch(1);
                var _ = first.thenRun(taken::countDown);
                Optional<Locator.Found> found = locator.find(ask.run(), ask.threadId(), taken);
                // Several launchers may reach an idle thread's sandbox, and only the first to say so does the work.
                if (found.isPresent()
                        && send(new Visit.Taken(ask.id())) == first.get(KAFKA_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                    send(answer(ask, found.get()));
                }
            } catch (Refusal refusal) {
                send(Visit.Refused.of(ask.id(), refusal));
            }
        } catch (ExecutionException | TimeoutException | InterruptedException | RuntimeException e) {
            LOG.warn("A visit to run {} was not answered: {}", ask.run(), e.toString());
        } finally {
            firstTaken.remove(ask.id());
        }
    }

    private Visit.Answer answer(Visit.Ask ask, Locator.Found found) throws InterruptedException {
        var work = new FutureTask<>(() -> requireNonNull(concierge).answer(ask, found));
        asks.take(ask.run().tenant());
        try {
            // Reading from a program would hold a virtual thread's carrier.
            Thread.ofPlatform().daemon().name("reins-visit").start(work);
            return work.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw Failures.explain(requireNonNull(e.getCause()), found.stay().masker());
        } catch (TimeoutException _) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE, "The sandbox did not answer in time. It may be starting, so try again.");
        } finally {
            work.cancel(true);
            asks.giveBack(ask.run().tenant());
        }
    }

    /** Returns the record's offset. */
    private long send(Visit visit) throws ExecutionException, TimeoutException, InterruptedException {
        return producer.send(new ProducerRecord<>(cluster.name(Topic.VISITS), Json.bytes(visit)))
                .get(KAFKA_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .offset();
    }

    @Override
    public Future<?> stop() {
        follower.close();
        locator.close();
        requireNonNull(concierge).links().close();
        return Future.succeededFuture();
    }
}
