package dev.reins.journal;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.RunKey;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * One owner's spell of writing to one run, for one thread. After a failed send it refuses all else, since only a new
 * epoch can make sure that no key is written twice.
 */
public final class Appender {
    /** Beyond this, {@link #append} waits, and the run's output stays in its spool. */
    private static final int MAX_UNACKNOWLEDGED_BYTES = 2 * 1024 * 1024;

    private final Producer<byte[], byte[]> producer;
    private final TopicPartition partition;
    private final String run;
    private final long epoch;
    private final Semaphore window = new Semaphore(MAX_UNACKNOWLEDGED_BYTES);
    private volatile @Nullable Exception failure;
    private long lastSeq;

    Appender(Producer<byte[], byte[]> producer, TopicPartition partition, RunKey run, long epoch) {
        this.producer = producer;
        this.partition = partition;
        this.run = run.toString();
        this.epoch = epoch;
        send(Entry.claim(epoch, System.currentTimeMillis()));
    }

    /** When taking over: numbers the next entry after the last one that was accepted before the claim. */
    public void continueAfter(long seq) {
        lastSeq = seq;
    }

    /** Sends an entry without waiting for Kafka to store it. */
    public Entry append(String kind, byte[] data, boolean more, boolean last, long stdoutOffset, long stderrOffset) {
        var entry = new Entry(
                epoch, ++lastSeq, System.currentTimeMillis(), kind, data, more, last, stdoutOffset, stderrOffset);
        send(entry);
        return entry;
    }

    /** Waits until Kafka has stored all that was sent. The producer's delivery timeout bounds the wait. */
    public void flush() {
        acquire(MAX_UNACKNOWLEDGED_BYTES);
        window.release(MAX_UNACKNOWLEDGED_BYTES);
    }

    /** Throws if a send has failed. */
    public void check() {
        Exception cause = failure;
        if (cause != null) {
            throw new KafkaException("An entry of run %s was not stored".formatted(run), cause);
        }
    }

    private void send(Entry entry) {
        byte[] value = EntryCodec.encode(entry);
        int size = value.length;
        acquire(size);
        Callback acknowledged = (_, error) -> {
            if (error != null) {
                failure = error;
            }
            window.release(size);
        };
        var _ = producer.send(
                new ProducerRecord<>(
                        partition.topic(),
                        partition.partition(),
                        entry.at(),
                        EntryCodec.key(run, epoch, entry.seq()),
                        value),
                acknowledged);
    }

    private void acquire(int bytes) {
        try {
            window.acquire(bytes);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
        if (failure != null) {
            window.release(bytes);
            check();
        }
    }
}
