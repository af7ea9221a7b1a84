package dev.reins.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.journal.TopicFollower;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes this installation's sandboxes that no run or thread owns. A run's assignment is committed before its sandbox
 * is made, so a sandbox that was listed before the topic was read to its end, and has no owner there, is over.
 */
final class Reaper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reaper.class);
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

    private final List<SandboxProvider> providers;
    private final SandboxNames names;
    private final TopicFollower follower;
    /** Sandboxes' names, by the key of the run or thread that owns them. */
    private final Map<String, String> owned = new HashMap<>();

    private final Set<Leftover> failedTeardowns = ConcurrentHashMap.newKeySet();
    private final Semaphore due = new Semaphore(0);
    private final Thread thread = Thread.ofVirtual().name("reins-reaper").unstarted(this::work);

    private record Leftover(SandboxProvider provider, String place) {}

    Reaper(Cluster cluster, List<SandboxProvider> providers, SandboxNames names) {
        this.providers = providers;
        this.names = names;
        follower = new TopicFollower(
                cluster,
                "reaper",
                TopicFollower.fromBeginning(cluster, Topic.ASSIGNMENTS),
                (_, records) -> records.forEach(this::onRecord));
    }

    void start() {
        thread.start();
    }

    /** For a sandbox whose run has ended. It may be another launcher's, and so not in any list of ours. */
    void retry(SandboxProvider provider, String place) {
        failedTeardowns.add(new Leftover(provider, place));
        due.release();
    }

    private synchronized void onRecord(ConsumerRecord<byte[], byte[]> record) {
        try {
            String key = new String(record.key(), UTF_8);
            boolean isThread = Heritage.isKey(record.key());
            if (record.value() != null) {
                owned.put(
                        key,
                        isThread ? Json.read(record.value(), Heritage.class).sandbox() : names.of(RunKey.parse(key)));
            } else if (owned.remove(key) != null && isThread) {
                due.release();
            }
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the scheduler did not write", record.offset(), record.topic());
        }
    }

    private void work() {
        follower.begin();
        try {
            Duration pause = INTERVAL;
            while (true) {
                due.drainPermits();
                failedTeardowns.removeIf(leftover -> remove(leftover.provider(), leftover.place()));
                providers.forEach(this::sweep);
                if (failedTeardowns.isEmpty()) {
                    pause = INTERVAL;
                }
                boolean woken = due.tryAcquire(pause.toSeconds(), TimeUnit.SECONDS);
                pause = woken ? FIRST_RETRY : Collections.min(List.of(pause.multipliedBy(2), INTERVAL));
            }
        } catch (InterruptedException | InterruptException _) {
            // Closed.
        }
    }

    private void sweep(SandboxProvider provider) {
        try {
            Map<String, String> places = provider.list(names.prefix());
            if (!places.isEmpty()) {
                Cluster.await(follower.catchUp());
                Set<String> inUse = ownedNow();
                places.forEach((name, place) -> {
                    if (!inUse.contains(name) && remove(provider, place)) {
                        LOG.info("Removed the sandbox {}, which no run or thread owns", name);
                    }
                });
            }
        } catch (InterruptException closed) {
            throw closed;
        } catch (IOException | KafkaException e) {
            LOG.warn(
                    "Cannot tell which {} sandboxes are left over, and will look again: {}",
                    provider.name(),
                    e.toString());
        }
    }

    /** At one instant, since a sandbox passes from a run's key to its thread's. */
    private synchronized Set<String> ownedNow() {
        return Set.copyOf(owned.values());
    }

    private static boolean remove(SandboxProvider provider, String place) {
        try {
            provider.destroy(place);
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot remove the sandbox {}, and will try again: {}", place, e.toString());
            return false;
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        follower.close();
    }
}
