package dev.reins.journal;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads what is stored of runs' journals. Calls block; any number of threads may share one reader. */
public final class JournalReader implements AutoCloseable {
    private static final long FIRST_WINDOW = 1000;

    private final Cluster cluster;
    private final Fetcher fetcher;
    private final SharedScans scans;

    public JournalReader(Cluster cluster) {
        this.cluster = cluster;
        this.fetcher = new Fetcher(cluster);
        this.scans = new SharedScans(fetcher::fetch, Fetcher.CONSUMERS);
    }

    /** A run's latest state. It reads the runs topic backwards, so it is quick for a run that has changed lately. */
    public Optional<StoredRun> lookUp(RunKey run) {
        return latestState(run, endOffset(cluster.partitionOf(Topic.RUNS, run)))
                .map(ConsumerRecord::value)
                .map(StoredRun::decode);
    }

    /** The run's last record below {@code end} in the runs topic, which is a tombstone if it was erased. */
    Optional<ConsumerRecord<byte[], byte[]>> latestState(RunKey run, long end) {
        TopicPartition partition = cluster.partitionOf(Topic.RUNS, run);
        byte[] key = run.bytes();
        var latest = new AtomicReference<@Nullable ConsumerRecord<byte[], byte[]>>();
        for (long to = end, window = FIRST_WINDOW; to > 0 && latest.get() == null; to -= window, window *= 2) {
            fetcher.fetchAll(partition, Math.max(0, to - window), to, record -> {
                if (Arrays.equals(record.key(), key)) {
                    latest.set(record);
                }
            });
        }
        return Optional.ofNullable(latest.get());
    }

    /** Gives each entry after {@code afterSeq} that is stored now, and returns the state after the last record. */
    public Checkpoint read(RunKey run, JournalIndex index, long afterSeq, Consumer<Entry> each) {
        long end = endOffset(cluster.partitionOf(Topic.JOURNAL, run));
        Checkpoint at = index.startAfter(afterSeq);
        while (at.offset() < end) {
            Stretch stretch = fetch(run, index, at.offset(), end);
            for (Chunk chunk : stretch.chunks()) {
                Chunk.Reading reading = chunk.read(at);
                reading.batch().after(afterSeq).entries().forEach(each);
                at = reading.next();
            }
            at = at.movedTo(stretch.endOffset());
        }
        return at;
    }

    /** The number of the run's last entry at this moment, however far its index trails. */
    public long lastSeq(RunKey run, JournalIndex index) {
        return index.frontier().ended()
                ? index.frontier().lastSeq()
                : read(run, index, Long.MAX_VALUE - 1, _ -> {}).lastSeq();
    }

    /** All of one run's records up to {@code endOffset}, from where the fetch began. */
    record Stretch(List<Chunk> chunks, long endOffset) {}

    /** At most one fetch, which skips what the index shows to hold nothing of the run. */
    Stretch fetch(RunKey run, JournalIndex index, long from, long to) {
        long start = index.nextOffset(from);
        if (start >= to) {
            return new Stretch(List.of(), start);
        }
        return index.pageAt(start)
                .flatMap(page -> fetchPage(run, page, start, Math.min(to, page.endOffset())))
                .orElseGet(() -> scans.read(cluster.partitionOf(Topic.JOURNAL, run), run, start, to));
    }

    /** A run's state can be read a moment before the page that was committed with it. */
    private Optional<Stretch> fetchPage(RunKey run, JournalIndex.Page page, long from, long to) {
        return fetcher.find(cluster.partitionOf(Topic.PAGES, run), page.key(run), page.at())
                .map(bundle -> {
                    List<Chunk> chunks = new ArrayList<>();
                    for (Located record : Bundle.read(bundle).getOrDefault(run.toString(), List.of())) {
                        if (from <= record.offset() && record.offset() < to) {
                            Chunk.append(chunks, record.offset(), record.entry());
                        }
                    }
                    return new Stretch(chunks, to);
                });
    }

    /** Spares the first viewer the wait for a connection. */
    public void prepare() {
        fetcher.prepare(Stream.of(Topic.JOURNAL, Topic.PAGES)
                .map(cluster::partitions)
                .flatMap(List::stream)
                .toList());
    }

    long endOffset(TopicPartition partition) {
        return requireNonNull(
                Cluster.await(cluster.endOffsets(List.of(partition))).get(partition));
    }

    @Override
    public void close() {
        fetcher.close();
    }
}
