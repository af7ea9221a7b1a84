package dev.reins.projector;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.RunKey;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.streams.processor.StreamPartitioner;

/** Readers look for a page in its run's partition. As in the journal, the run is the key without its last two parts. */
final class PagePartitioner implements StreamPartitioner<byte[], byte[]> {
    @Override
    @SuppressWarnings("removal") // It is deprecated, and still the interface's one abstract method.
    public Optional<Set<Integer>> partitions(String topic, byte[] key, byte[] value, int partitions) {
        return Optional.of(
                Set.of(RunKey.parse(requireNonNull(EntryCodec.runOf(key))).partition(partitions)));
    }
}
