package dev.reins.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.JournalIndex;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpansTest {
    @Test
    void anIndexAtItsBoundSkipsNoRecord() {
        var history = new History(new Random(1), 15_000);

        JournalIndex index = history.index(history.end());

        assertThat(index.spans()).hasSize(Spans.MAX_SPANS);
        assertThat(history.records.keySet()).allMatch(offset -> index.nextOffset(offset) == offset);
        assertThat(history.records.keySet()).anyMatch(offset -> index.nextOffset(offset + 1) > offset + Spans.MAX_GAP);
    }
}
