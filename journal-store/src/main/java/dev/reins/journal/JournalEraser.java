package dev.reins.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Tombstones the keys of a run, so that compaction removes its lines. It may be repeated at any time. */
public final class JournalEraser implements AutoCloseable {
    private final Cluster cluster;
    private final Fetcher fetcher;
    private final Producer<byte[], byte[]> producer;

    public JournalEraser(Cluster cluster) {
        this.cluster = cluster;
        this.fetcher = new Fetcher(cluster);
        this.producer = cluster.producer("eraser", Map.of("batch.size", "262144"));
    }

    /** Erases the run's records below the index's frontier, accepted or not. Returns once Kafka has the tombstones. */
    public void erase(RunKey run, JournalIndex index) {
        TopicPartition partition = cluster.partitionOf(Topic.JOURNAL, run);
        byte[] prefix = (run + "/").getBytes(UTF_8);
        var failure = new AtomicReference<@Nullable Exception>();
        Consumer<byte[]> tombstone = key -> {
            var _ = producer.send(
                    new ProducerRecord<>(partition.topic(), partition.partition(), key, null),
                    (_, error) -> failure.compareAndSet(null, error));
        };
        List<byte[]> claims = new ArrayList<>();
        long end = index.frontier().offset();
        for (long offset = index.nextOffset(0); offset < end; offset = index.nextOffset(offset)) {
            offset = fetcher.fetch(partition, offset, end, record -> {
                if (record.value() != null && EntryCodec.hasPrefix(record.key(), prefix)) {
                    Entry entry = EntryCodec.decode(record.value());
                    if (entry != null && entry.isClaim()) {
                        claims.add(record.key());
                    } else {
                        tombstone.accept(record.key());
                    }
                }
            });
        }
        flush(failure);
        // Last, because without a claim the entries that it fenced would count.
        claims.forEach(tombstone);
        flush(failure);
    }

    private void flush(AtomicReference<@Nullable Exception> failure) {
        producer.flush();
        if (failure.get() != null) {
            throw new KafkaException("A tombstone was not stored", failure.get());
        }
    }

    @Override
    public void close() {
        fetcher.close();
        producer.close(Duration.ZERO);
    }
}
