package dev.reins.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.schemas.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One run's entries and its state, from one consumer. A poll that fails loses nothing, and may be repeated. */
final class RunFeed implements AutoCloseable {
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration PROBE = Duration.ofSeconds(3);

    private final RunKey run;
    private final long afterSeq;
    private final TopicPartition journal;
    private final TopicPartition states;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final ReaderRule rule;
    private @Nullable StoredRun state;
    private long offset;

    RunFeed(Cluster cluster, RunKey run, long afterSeq) {
        this.run = run;
        this.afterSeq = afterSeq;
        journal = cluster.partitionOf(Topic.JOURNAL, run);
        states = cluster.partitionOf(Topic.RUNS, run);
        long statesEnd;
        try (var reader = new JournalReader(cluster)) {
            statesEnd = reader.endOffset(states);
            reader.latestState(run, statesEnd).ifPresent(this::onState);
        }
        Checkpoint start =
                state == null ? JournalIndex.NONE.frontier() : state.index().startAfter(afterSeq);
        rule = new ReaderRule(start);
        offset = start.offset();
        consumer = cluster.consumer("follow", Map.of("max.poll.records", "10000"));
        consumer.assign(List.of(journal, states));
        consumer.seek(journal, offset);
        consumer.seek(states, statesEnd);
    }

    /** The next entries, which may be none. Throws a {@link KafkaException} unless Kafka shows a sign of life. */
    List<Entry> poll() {
        if (state == null) {
            // With no index yet, it would read the whole partition.
            consumer.pause(List.of(journal));
        } else {
            consumer.resume(List.of(journal));
            long next = state.index().nextOffset(offset);
            if (next > offset) {
                offset = next;
                consumer.seek(journal, next);
            }
        }
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        if (records.isEmpty()) {
            // A consumer polls in silence while the brokers are away.
            consumer.endOffsets(List.of(journal, states), PROBE);
        }
        byte[] key = run.bytes();
        records.records(states).stream()
                .filter(record -> Arrays.equals(record.key(), key))
                .forEach(this::onState);
        byte[] prefix = (run + "/").getBytes(UTF_8);
        List<Entry> entries = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : records.records(journal)) {
            offset = record.offset() + 1;
            Entry entry = EntryCodec.hasPrefix(record.key(), prefix) ? EntryCodec.decode(record.value()) : null;
            if (entry != null && rule.accept(entry) && entry.seq() > afterSeq) {
                entries.add(entry);
            }
        }
        return entries;
    }

    boolean isUnknown() {
        return state == null;
    }

    /** The final state, once every entry has been polled. A run that ended in the queue has none. */
    Optional<Run> outcome() {
        return Optional.ofNullable(state)
                .map(StoredRun::run)
                .filter(last -> last.status().isFinal() && rule.at(offset).lastSeq() >= last.lastSeq());
    }

    private void onState(ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null) {
            throw new Refusal(ErrorCode.RUN_ERASED, "Run %s was erased, with its journal.".formatted(run.runId()));
        }
        state = StoredRun.decode(record.value());
    }

    @Override
    public void close() {
        TopicFollower.closeAtOnce(consumer);
    }
}
