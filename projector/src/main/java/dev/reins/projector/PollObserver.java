package dev.reins.projector;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Bundles the journal, tells the {@link CommitPoint} of each batch, and lets a trickle of journal lines gather between the projector's fetches. Nobody waits for the fold to see a line, and a
 * fetch for each would take the processor from the viewers, who do.
 */
public final class PollObserver implements ConsumerInterceptor<byte[], byte[]> {
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final int TRICKLE_RECORDS = 100;

    /** The setting that names it. */
    static final String JOURNAL_TOPIC = "reins.journal.topic";

    private String journalTopic = "";

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
        ConsumerRecords<byte[], byte[]> given = JournalBundler.bundled(records, journalTopic);
        CommitPoint.ofThisThread().polled(given.count());
        if (records.count() < TRICKLE_RECORDS
                && !records.isEmpty()
                && StreamSupport.stream(records.spliterator(), false).allMatch(PollObserver::isLine)) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        return given;
    }

    private static boolean isLine(ConsumerRecord<byte[], byte[]> record) {
        Entry entry = EntryCodec.decode(record.value());
        return entry != null
                && (entry.kind().equals(Entry.STDOUT) || entry.kind().equals(Entry.STDERR));
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {
        journalTopic = String.valueOf(settings.get(JOURNAL_TOPIC));
    }

    @Override
    public void close() {}
}
