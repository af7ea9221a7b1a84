package dev.reins.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Command;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds a run's request among the commands, which are the only place that keeps it once the run has ended. */
public final class RequestFinder implements AutoCloseable {
    /** How many commands it reads on each side of the admission's time: a few, then a backlog's worth. */
    private static final List<Integer> REACHES = List.of(16, 512, 20_000);

    private final Cluster cluster;
    private final Fetcher fetcher;

    public RequestFinder(Cluster cluster) {
        this.cluster = cluster;
        this.fetcher = new Fetcher(cluster);
    }

    /** Blocks. Empty once the command has aged out. */
    public Optional<RunRequest> find(StoredRun state) {
        TopicPartition commands = cluster.partitionOf(Topic.COMMANDS, state.key());
        long first = offset(commands, OffsetSpec.earliest());
        long end = requireNonNull(
                Cluster.await(cluster.endOffsets(List.of(commands))).get(commands));
        long next =
                offset(commands, OffsetSpec.forTimestamp(state.run().createdAt().toEpochMilli()));
        long middle = next < 0 ? end : next;
        var found = new AtomicReference<@Nullable RunRequest>();
        for (int reach : REACHES) {
            if (found.get() == null) {
                fetcher.fetchAll(
                        commands,
                        Math.max(first, middle - reach),
                        Math.min(end, middle + reach),
                        record -> admitted(record.value(), state).ifPresent(found::set));
            }
        }
        return Optional.ofNullable(found.get());
    }

    private static Optional<RunRequest> admitted(byte @Nullable [] value, StoredRun state) {
        // JSON and Avro both spell an id as it is, so most commands need no parsing.
        if (value == null || !new String(value, ISO_8859_1).contains(state.run().runId())) {
            return Optional.empty();
        }
        try {
            Command command = Command.checked(Command.document(value));
            return Optional.ofNullable(command.request())
                    .filter(request -> command.run().equals(state.key())
                            && request.fingerprint().equals(state.fingerprint()));
        } catch (Refusal _) {
            return Optional.empty();
        }
    }

    private long offset(TopicPartition partition, OffsetSpec which) {
        return Cluster.await(
                        cluster.admin().listOffsets(Map.of(partition, which)).partitionResult(partition))
                .offset();
    }

    @Override
    public void close() {
        fetcher.close();
    }
}
