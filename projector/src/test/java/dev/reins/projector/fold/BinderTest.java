package dev.reins.projector.fold;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.journal.Located;
import dev.reins.schemas.Entry;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BinderTest {
    @Test
    void aCrowdOfRunsIsHeldWithinTheBoundAndLosesNoRecord() {
        Map<String, Long> bound = new HashMap<>();
        var binder = new Binder((run, _, _, records) -> bound.merge(run, (long) records.size(), Long::sum));
        byte[] line = new byte[Binder.PAGE_BYTES / 8];
        int runs = 1000;
        long offset = 0;
        for (int run = 0; run < runs; run++) {
            for (int seq = 1; seq <= 4; seq++, offset += 5000) {
                var entry = new Entry(1, seq, 0, Entry.STDOUT, line, false, false, 0, 0);
                binder.add("t/" + run, offset, new Located(offset + 4999, entry));
            }
        }
        assertThat(bound.values()).containsOnly(4L);
        assertThat((runs - bound.size()) * 4L * line.length).isBetween(1L, (long) Binder.MAX_DRAFTED_BYTES);
    }
}
