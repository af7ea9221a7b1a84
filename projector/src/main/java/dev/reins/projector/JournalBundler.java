package dev.reins.projector;

import dev.reins.journal.Bundle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * Hands Streams all that a poll brought of a journal partition as one record. Streams and its stores cost more for each
 * record than the fold does, and no commit can fall inside a record. It has the offset of the first, since a commit made
 * while it waits its turn names that offset as the place to resume.
 */
final class JournalBundler {
    private JournalBundler() {}

    static ConsumerRecords<byte[], byte[]> bundled(ConsumerRecords<byte[], byte[]> polled, String topic) {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> given = new HashMap<>();
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            given.put(partition, partition.topic().equals(topic) ? List.of(bundle(records)) : records);
        }
        return new ConsumerRecords<>(given, polled.nextOffsets());
    }

    private static ConsumerRecord<byte[], byte[]> bundle(List<ConsumerRecord<byte[], byte[]>> records) {
        ConsumerRecord<byte[], byte[]> first = records.getFirst();
        byte[] value = Bundle.of(records);
        return new ConsumerRecord<>(
                first.topic(),
                first.partition(),
                first.offset(),
                Math.max(0, first.timestamp()),
                first.timestampType(),
                0,
                value.length,
                new byte[0],
                value,
                new RecordHeaders(),
                first.leaderEpoch());
    }
}
