package dev.reins.gateway;

import dev.reins.journal.TopicFollower;
import dev.reins.schemas.Command;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Rejection;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.SharedRoom;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends commands to the scheduler and waits for their effect, or their rejection. Used on the event loop. */
final class CommandDesk implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommandDesk.class);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    /** A viewer may meet an approval in the journal this long before the run's state has it. */
    private static final Duration TRAILING = Duration.ofSeconds(2);

    private static final int MAX_UNANSWERED = 1024;

    private final Cluster cluster;
    private final Context context;
    private final RunBoard board;
    private final Producer<byte[], byte[]> producer;
    private final TopicFollower rejections;
    private final Map<String, Promise<?>> unanswered = new HashMap<>();
    private final SharedRoom room = new SharedRoom(MAX_UNANSWERED);

    /** @param isNew false if the same request had been admitted before */
    record Submitted(StoredRun state, boolean isNew) {}

    CommandDesk(Cluster cluster, Context context, RunBoard board) {
        this.cluster = cluster;
        this.context = context;
        this.board = board;
        // A command that its sender was told nothing of should not turn up minutes later.
        String patience = String.valueOf(PATIENCE.toMillis());
        producer = cluster.producer(
                "commands",
                Map.of("max.block.ms", patience, "delivery.timeout.ms", patience, "request.timeout.ms", patience));
        producer.partitionsFor(cluster.name(Topic.COMMANDS));
        rejections = new TopicFollower(
                cluster,
                "rejections",
                TopicFollower.fromEnd(cluster, Topic.REJECTIONS),
                (_, records) -> records.forEach(this::onRejection));
        rejections.start();
    }

    /** Checks the request, and gives it an id if it has none. */
    Future<Submitted> submit(String tenant, RunRequest given) {
        RequestValidator.check(given);
        String runId = given.runId() != null ? given.runId() : RunKey.newRunId();
        RunRequest request = given.withRunId(runId);
        var run = new RunKey(tenant, runId);
        String fingerprint = request.fingerprint();
        Supplier<Optional<StoredRun>> admitted =
                () -> board.peek(run).filter(state -> state.fingerprint().equals(fingerprint));
        Future<?> caughtUp = given.runId() == null
                ? Future.succeededFuture()
                : board.latest(run).recover(_ -> Future.failedFuture(new Undecided(run)));
        return caughtUp.compose(_ -> admitted.get()
                .map(state -> Future.succeededFuture(new Submitted(state, false)))
                .orElseGet(() -> ask(Command.submit(newId(), tenant, request), admitted)
                        .map(state -> new Submitted(state, true))));
    }

    /** Done once the command is stored; the run ends a moment later. */
    Future<StoredRun> cancel(RunKey run) {
        return board.find(run)
                .compose(state -> state.run().status().isFinal()
                        ? Future.succeededFuture(state)
                        : send(Command.about(Command.Op.CANCEL, newId(), run)).map(state));
    }

    /** Done once the approval is no longer open. Gives the run as it was while it waited. */
    Future<StoredRun> answer(RunKey run, String approvalId, boolean allow) {
        Predicate<StoredRun> isOpen = state -> state.run().approvals().stream()
                .anyMatch(approval -> approval.id().equals(approvalId));
        return board.awaitState(run, isOpen, TRAILING).compose(state -> {
            if (!isOpen.test(state)) {
                throw Refusal.noSuchApproval(run, approvalId);
            }
            return ask(
                    Command.approve(newId(), run, approvalId, allow),
                    () -> board.peek(run).filter(isOpen).isEmpty() ? Optional.of(state) : Optional.empty());
        });
    }

    /** Done once the run can no longer be read through the API. */
    Future<?> erase(RunKey run) {
        return board.latest(run).compose(found -> {
            if (!found.orElseThrow(() -> Refusal.noSuchRun(run)).run().status().isFinal()) {
                throw new Refusal(
                        ErrorCode.RUN_NOT_FINISHED, "Run %s has not finished. Cancel it first.".formatted(run.runId()));
            }
            return ask(
                    Command.about(Command.Op.ERASE, newId(), run),
                    () -> board.peek(run).isEmpty() ? Optional.of(run) : Optional.empty());
        });
    }

    /** Sends the command, and waits until its effect shows on the board. */
    private <T> Future<T> ask(Command command, Supplier<Optional<T>> effect) {
        String tenant = command.run().tenant();
        if (!room.fits(tenant, 1)) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "%d commands are waiting for the scheduler. Try again shortly.".formatted(MAX_UNANSWERED));
        }
        Promise<T> answer = Promise.promise();
        unanswered.put(command.id(), answer);
        room.take(tenant, 1);
        Runnable look = () -> effect.get().ifPresent(answer::tryComplete);
        Runnable stopListening = board.listen(command.run(), look);
        long timer = context.owner().setTimer(PATIENCE.toMillis(), _ -> answer.tryFail(new Undecided(command.run())));
        send(command).onFailure(answer::tryFail);
        look.run();
        return answer.future().andThen(_ -> {
            unanswered.remove(command.id());
            room.free(tenant, 1);
            stopListening.run();
            context.owner().cancelTimer(timer);
        });
    }

    private Future<RecordMetadata> send(Command command) {
        var record =
                new ProducerRecord<>(cluster.name(Topic.COMMANDS), command.run().bytes(), Json.bytes(command));
        return Future.fromCompletionStage(Cluster.send(producer, record), context)
                .recover(_ -> Future.failedFuture(new Undecided(command.run())));
    }

    private void onRejection(ConsumerRecord<byte[], byte[]> record) {
        try {
            Rejection rejection = Json.read(record.value(), Rejection.class);
            var refusal = new Refusal(rejection.code(), rejection.message());
            context.runOnContext(_ ->
                    Optional.ofNullable(unanswered.get(rejection.id())).ifPresent(answer -> answer.tryFail(refusal)));
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the scheduler did not write", record.offset(), record.topic());
        }
    }

    private static String newId() {
        return UUID.randomUUID().toString();
    }

    @Override
    public void close() {
        rejections.close();
        producer.close(Duration.ZERO);
    }
}
