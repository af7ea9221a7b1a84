package dev.reins.journal;

import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;

/** Appends to the journals of the runs that this process owns. */
public final class JournalWriter implements AutoCloseable {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

    /** Kafka's default {@code buffer.memory}. */
    static final int MEMORY_BYTES = 32 * 1024 * 1024;

    private final Cluster cluster;
    private final Producer<byte[], byte[]> producer;

    public JournalWriter(Cluster cluster) {
        this.cluster = cluster;
        // With no linger, a batch grows only while the one before is in flight: large under load, prompt when idle.
        // A broker serves a connection's requests one by one, so more in flight would only queue behind its flushes.
        Map<String, String> tuning = Map.of(
                "batch.size",
                String.valueOf(batchBytes(cluster.partitions(Topic.JOURNAL).size())),
                "send.buffer.bytes",
                "-1",
                "max.in.flight.requests.per.connection",
                "1");
        this.producer = cluster.producer("journal", tuning);
    }

    /** A batch takes its whole size at once. Each partition needs two: one in flight, and one that fills. */
    static int batchBytes(int partitions) {
        return Math.min(Appender.STRIDE_BYTES, MEMORY_BYTES / (2 * partitions));
    }

    /** Appends the claim of an epoch, which fences all lower ones. An epoch may be claimed once. */
    public Appender claim(RunKey run, long epoch) {
        return new Appender(producer, cluster.partitionOf(Topic.JOURNAL, run), run, epoch);
    }

    @Override
    public void close() {
        producer.close(CLOSE_PATIENCE);
    }
}
