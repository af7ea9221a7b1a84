package dev.reins.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JournalWriterTest {
    @Test
    void batchesShrinkOnlyWherePartitionsWouldWaitForEachOthersMemory() {
        assertThat(JournalWriter.batchBytes(12)).isEqualTo(Appender.STRIDE_BYTES);
        assertThat(IntStream.rangeClosed(1, 1000))
                .allMatch(count -> 2L * count * JournalWriter.batchBytes(count) <= JournalWriter.MEMORY_BYTES);
    }
}
