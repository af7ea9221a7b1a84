package dev.reins.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReaderRuleTest {
    private final ReaderRule rule = new ReaderRule(Checkpoint.beforeFirstRecord(0));

    @Test
    void aClaimIsNoEntryButFencesEarlierEpochs() {
        assertThat(rule.accept(History.entry(1, 1, false))).isTrue();
        assertThat(rule.accept(Entry.claim(2, 0))).isFalse();
        assertThat(rule.accept(History.entry(1, 2, false))).isFalse();
        assertThat(rule.accept(History.entry(2, 2, false))).isTrue();
    }

    @Test
    void onlyTheNextNumberCounts() {
        assertThat(LongStream.of(2, 1, 1, 3, 2).mapToObj(seq -> rule.accept(History.entry(1, seq, false))))
                .containsExactly(false, true, false, false, true);
    }

    @Test
    void nothingFollowsTheFinalEntry() {
        assertThat(rule.accept(History.entry(1, 1, true))).isTrue();
        assertThat(new ReaderRule(rule.at(1)).accept(History.entry(2, 2, false)))
                .isFalse();
    }
}
