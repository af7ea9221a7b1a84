package dev.reins.gateway;

import static java.util.Objects.requireNonNull;

import dev.reins.journal.TopicFollower;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Visit;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the launchers for something in a run's sandbox, through the visits topic. Used on the event loop. */
final class VisitDesk implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(VisitDesk.class);

    /** The wait ends before the console's and the command line's, so that they show its reason. */
    private static final OpenVisits.Limits LIMITS =
            new OpenVisits.Limits(256, Duration.ofSeconds(10), Duration.ofSeconds(35));

    private final Cluster cluster;
    private final Context context;
    private final OpenVisits open;
    private final Producer<byte[], byte[]> producer;
    private final TopicFollower answers;

    VisitDesk(Cluster cluster, Context context) {
        this.cluster = cluster;
        this.context = context;
        open = new OpenVisits(context.owner(), LIMITS);
        String patience = String.valueOf(LIMITS.toTake().toMillis());
        producer = cluster.producer(
                "asks",
                Map.of("max.block.ms", patience, "delivery.timeout.ms", patience, "request.timeout.ms", patience));
        answers = new TopicFollower(
                cluster,
                "answers",
                TopicFollower.fromEnd(cluster, Topic.VISITS),
                (_, records) -> records.forEach(this::onRecord));
        answers.begin();
    }

    Future<Visit.Answer> ask(Caller caller, Run run, Visit.Wish wish) {
        var ask = new Visit.Ask(
                UUID.randomUUID().toString(),
                new RunKey(caller.tenant(), run.runId()),
                run.threadId(),
                Instant.now().plus(LIMITS.toAnswer()),
                wish);
        var record = new ProducerRecord<byte[], byte[]>(cluster.name(Topic.VISITS), Json.bytes(ask));
        return open.await(
                ask.id(),
                // Run tokens count apart, so that a page's visitors cannot crowd out the tenant.
                caller.tenant() + (caller.hasRunToken() ? "/visitors" : ""),
                () -> Future.fromCompletionStage(Cluster.send(producer, record), context),
                untaken(run));
    }

    private static Refusal untaken(Run run) {
        return run.status().isFinal()
                ? new Refusal(
                        ErrorCode.NO_SANDBOX,
                        "No launcher has a sandbox of thread %s. It was removed for being idle, or its launcher is down. The thread's next run gets one."
                                .formatted(run.threadId()))
                : new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "The launcher of run %s does not answer. Try again shortly.".formatted(run.runId()));
    }

    private void onRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            Visit message = requireNonNull(Json.read(record.value(), Visit.class));
            context.runOnContext(_ -> open.hear(message));
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which is no visit", record.offset(), record.topic());
        }
    }

    @Override
    public void close() {
        answers.close();
        producer.close(Duration.ZERO);
    }
}
