package dev.reins.journal;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** One reader at the end of the journal, which all of a process's viewers share. */
public final class LiveTail implements AutoCloseable {
    private final Cluster cluster;
    private final JournalReader reader;
    private final TopicFollower follower;
    private final Map<TopicPartition, Audience> audiences = new HashMap<>();

    /** Told what the tail does, from any thread, and never for each line. It must not block. */
    public interface Observer {
        /** @param writtenAtMillis when a launcher read the batch's first line */
        default void onBatch(long writtenAtMillis) {}

        /** A cursor was opened (1) or closed (-1). */
        default void onCursors(int change) {}

        default void onFallBack() {}
    }

    public LiveTail(Cluster cluster, JournalReader reader) {
        this(cluster, reader, new Observer() {});
    }

    public LiveTail(Cluster cluster, JournalReader reader, Observer observer) {
        this.cluster = cluster;
        this.reader = reader;
        Map<TopicPartition, Long> ends = TopicFollower.fromEnd(cluster, Topic.JOURNAL);
        ends.forEach((partition, end) -> audiences.put(partition, new Audience(end, observer)));
        follower = new TopicFollower(
                cluster,
                "tail",
                ends,
                (partition, records) -> audience(partition).deliver(records));
        follower.start();
    }

    /**
     * A cursor on the entries after {@code afterSeq}, stored and to come.
     *
     * @param index asked again at each step of a replay, as a later index skips more
     * @param attempts how often a step of a replay is tried, for up to 30 s each, before a poll reports its failure
     * @param wake called, from any thread, when a poll that returned nothing should be repeated
     */
    public Cursor open(RunKey run, Supplier<JournalIndex> index, long afterSeq, int attempts, Runnable wake) {
        var attemptsAllowed = new AtomicInteger(attempts);
        Audience audience = audience(cluster.partitionOf(Topic.JOURNAL, run));
        String name = run.toString();
        var cursor = new Cursor(
                index.get().startAfter(afterSeq),
                afterSeq,
                (from, to) -> CompletableFuture.supplyAsync(
                        () -> persist(attemptsAllowed, () -> reader.fetch(run, index.get(), from, to)),
                        Thread::startVirtualThread),
                wake,
                closed -> {
                    attemptsAllowed.set(0);
                    audience.leave(name, closed);
                });
        audience.join(name, cursor);
        return cursor;
    }

    private static JournalReader.Stretch persist(AtomicInteger attemptsAllowed, Supplier<JournalReader.Stretch> fetch) {
        for (int attempt = 1; ; attempt++) {
            try {
                return fetch.get();
            } catch (KafkaException e) {
                if (attempt >= attemptsAllowed.get()) {
                    throw e;
                }
            }
        }
    }

    private Audience audience(TopicPartition partition) {
        return requireNonNull(audiences.get(partition));
    }

    @Override
    public void close() {
        follower.close();
    }

    /** The cursors on one partition. The lock makes joining atomic with respect to delivery. */
    private static final class Audience {
        private final Map<String, Set<Cursor>> cursors = new HashMap<>();
        private final Observer observer;
        private long position;

        Audience(long position, Observer observer) {
            this.observer = observer;
            this.position = position;
        }

        synchronized void join(String run, Cursor cursor) {
            cursor.liveFrom(position);
            cursors.computeIfAbsent(run, _ -> new LinkedHashSet<>()).add(cursor);
            observer.onCursors(1);
        }

        synchronized void leave(String run, Cursor cursor) {
            Set<Cursor> ofRun = cursors.get(run);
            if (ofRun != null && ofRun.remove(cursor)) {
                observer.onCursors(-1);
                if (ofRun.isEmpty()) {
                    cursors.remove(run);
                }
            }
        }

        synchronized void deliver(List<ConsumerRecord<byte[], byte[]>> records) {
            position = records.getLast().offset() + 1;
            if (records.getFirst().value() != null) {
                observer.onBatch(records.getFirst().timestamp());
            }
            if (cursors.isEmpty()) {
                return;
            }
            Map<String, List<Chunk>> chunks = new HashMap<>();
            var keys = new RunKeys();
            for (ConsumerRecord<byte[], byte[]> record : records) {
                String run = keys.runOf(record.key());
                Entry entry = run != null && cursors.containsKey(run) ? EntryCodec.decode(record.value()) : null;
                if (run != null && entry != null) {
                    Chunk.append(chunks.computeIfAbsent(run, _ -> new ArrayList<>()), record.offset(), entry);
                }
            }
            chunks.forEach((run, ofRun) -> List.copyOf(requireNonNull(cursors.get(run)))
                    .forEach(cursor -> {
                        if (cursor.offer(ofRun)) {
                            observer.onFallBack();
                        }
                    }));
        }
    }
}
