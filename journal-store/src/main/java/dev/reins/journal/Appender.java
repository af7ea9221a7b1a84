package dev.reins.journal;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.RunKey;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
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
    /** While two of these are unacknowledged, {@link #append} waits, and the run's output stays in its spool. */
    static final int STRIDE_BYTES = 1024 * 1024;

    private final Producer<byte[], byte[]> producer;
    private final TopicPartition partition;
    private final String run;
    private final long epoch;
    private volatile @Nullable Throwable failure;
    private final Callback noteFailure = (_, error) -> {
        if (error != null) {
            failure = error;
        }
    };

    /** A partition's sends are settled in order, so one stands for all before it. */
    private Future<?> lastSend = CompletableFuture.completedFuture(true);

    private Future<?> lastStrideEnd = lastSend;
    private int strideBytes;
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
        await(lastSend);
    }

    /** Throws if a send has failed. */
    public void check() {
        Throwable cause = failure;
        if (cause != null) {
            throw new KafkaException("An entry of run %s was not stored".formatted(run), cause);
        }
    }

    private void send(Entry entry) {
        check();
        byte[] key = EntryCodec.key(run, epoch, entry.seq());
        byte[] value = EntryCodec.encode(entry);
        lastSend = producer.send(
                new ProducerRecord<>(partition.topic(), partition.partition(), entry.at(), key, value), noteFailure);
        strideBytes += key.length + value.length;
        if (strideBytes >= STRIDE_BYTES) {
            await(lastStrideEnd);
            lastStrideEnd = lastSend;
            strideBytes = 0;
        }
    }

    private void await(Future<?> send) {
        try {
            send.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            failure = e.getCause();
        }
        check();
    }
}
