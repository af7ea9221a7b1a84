package dev.reins.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reins.journal.TopicFollower;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes this installation's sandboxes and stores that no run or thread owns. A run's assignment is committed before
 * either is made, so one that was listed before the topic was read to its end, and has no owner there, is over. Both
 * are named after the run that they were made for, so a name that has lost its owner never gets another.
 */
final class Reaper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);
    private final SandboxNames names;
    private final TopicFollower follower;
    private final Map<String, Sweeper> sweepers;
    /** By the key of the run or thread. */
    private final Map<String, Holding> holdings = new HashMap<>();

    /** @param archived whether it is a thread's, and its store holds an archive */
    private record Holding(@Nullable String sandbox, String store, boolean archived) {}

    Reaper(Cluster cluster, List<SandboxProvider> providers, SandboxNames names) {
        this.names = names;
        sweepers = providers.stream()
                .collect(Collectors.toMap(
                        SandboxProvider::name, provider -> new Sweeper(provider, names.prefix(), this::owners)));
        follower = new TopicFollower(
                cluster,
                "reaper",
                TopicFollower.fromBeginning(cluster, Topic.ASSIGNMENTS),
                (_, records) -> records.forEach(this::onRecord));
    }

    void start() {
        follower.begin();
        sweepers.values().forEach(Sweeper::start);
    }

    /** For a sandbox whose run has ended. It may be another launcher's, and so not in any list of ours. */
    void retry(SandboxProvider provider, String place) {
        requireNonNull(sweepers.get(provider.name())).retry(place);
    }

    private synchronized void onRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            String key = new String(record.key(), UTF_8);
            boolean isThread = Heritage.isKey(record.key());
            Holding now = record.value() == null
                    ? null
                    : isThread ? holdingOf(Json.read(record.value(), Heritage.class)) : holdingOf(RunKey.parse(key));
            Holding before = now == null ? holdings.remove(key) : holdings.put(key, now);
            if (isThread && before != null && (now == null || !Objects.equals(before.sandbox(), now.sandbox()))) {
                sweepers.values().forEach(sweeper -> sweeper.wake(now == null && before.archived()));
            }
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the scheduler did not write", record.offset(), record.topic());
        }
    }

    private static Holding holdingOf(Heritage heritage) {
        return new Holding(heritage.sandbox(), heritage.store(), heritage.archive() != null);
    }

    private Holding holdingOf(RunKey run) {
        return new Holding(names.of(run), names.of(run), false);
    }

    private Sweeper.Owned owners() {
        Cluster.await(follower.catchUp());
        return ownedNow();
    }

    /** At one instant, since a sandbox passes from a run's key to its thread's. */
    private synchronized Sweeper.Owned ownedNow() {
        return new Sweeper.Owned(
                holdings.values().stream()
                        .flatMap(holding -> Stream.ofNullable(holding.sandbox()))
                        .collect(Collectors.toSet()),
                holdings.values().stream().map(Holding::store).collect(Collectors.toSet()));
    }

    @Override
    public void close() {
        sweepers.values().forEach(Sweeper::close);
        follower.close();
    }
}
