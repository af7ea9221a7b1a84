package dev.reins.journal;

import dev.reins.journal.JournalReader.Stretch;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.RunKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Picks runs' records out of the journal. One fetch serves all who wait for a part of what it brought, so a crowd that
 * attaches to runs whose lines are interleaved costs a few passes over them, and not one pass for each viewer.
 */
final class SharedScans {
    private final Source source;
    private final Semaphore turns;
    private final Set<Wish> waiting = ConcurrentHashMap.newKeySet();

    /** As {@link Fetcher#fetch}. */
    @FunctionalInterface
    interface Source {
        long fetch(TopicPartition partition, long from, long to, Consumer<ConsumerRecord<byte[], byte[]>> each);
    }

    private static final class Wish {
        final TopicPartition partition;
        final String run;
        final long from;
        final long to;
        volatile @Nullable Stretch granted;

        Wish(TopicPartition partition, RunKey run, long from, long to) {
            this.partition = partition;
            this.run = run.toString();
            this.from = from;
            this.to = to;
        }
    }

    SharedScans(Source source, int fetchesAtOnce) {
        this.source = source;
        this.turns = new Semaphore(fetchesAtOnce, true);
    }

    /** The run's records from {@code from} on, as far as one fetch goes and no further than {@code to}. */
    Stretch read(TopicPartition partition, RunKey run, long from, long to) {
        var wish = new Wish(partition, run, from, to);
        waiting.add(wish);
        turns.acquireUninterruptibly();
        try {
            waiting.remove(wish);
            Stretch granted = wish.granted;
            return granted != null ? granted : scan(wish);
        } finally {
            turns.release();
        }
    }

    private Stretch scan(Wish own) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        long reached = source.fetch(own.partition, own.from, Long.MAX_VALUE, records::add);
        List<Wish> others = waiting.stream()
                .filter(wish -> wish.partition.equals(own.partition) && own.from <= wish.from && wish.from < reached)
                .toList();
        others.forEach(waiting::remove);
        Map<String, List<ConsumerRecord<byte[], byte[]>>> byRun = new HashMap<>();
        byRun.put(own.run, new ArrayList<>());
        others.forEach(wish -> byRun.putIfAbsent(wish.run, new ArrayList<>()));
        var keys = new RunKeys();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            List<ConsumerRecord<byte[], byte[]>> ofRun = byRun.get(keys.runOf(record.key()));
            if (ofRun != null) {
                ofRun.add(record);
            }
        }
        others.forEach(wish -> wish.granted = stretch(wish, byRun, reached));
        return stretch(own, byRun, reached);
    }

    private static Stretch stretch(Wish wish, Map<String, List<ConsumerRecord<byte[], byte[]>>> byRun, long reached) {
        List<Chunk> chunks = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : byRun.getOrDefault(wish.run, List.of())) {
            boolean wanted = wish.from <= record.offset() && record.offset() < wish.to;
            Entry entry = wanted ? EntryCodec.decode(record.value()) : null;
            if (entry != null) {
                Chunk.append(chunks, record.offset(), entry);
            }
        }
        return new Stretch(chunks, Math.min(reached, wish.to));
    }
}
