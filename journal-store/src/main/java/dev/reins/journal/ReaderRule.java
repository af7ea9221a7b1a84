package dev.reins.journal;

import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;

/**
 * The reader's rule: an entry counts only if no higher epoch came before it, its sequence number is the next, and no
 * final entry came before. Every reader of one run's records, in partition order, so sees the same journal.
 */
public final class ReaderRule {
    private long epoch;
    private long lastSeq;
    private boolean ended;

    public ReaderRule(Checkpoint from) {
        epoch = from.epoch();
        lastSeq = from.lastSeq();
        ended = from.ended();
    }

    /** Takes the run's next record, and says whether it is an entry of the journal. */
    public boolean accept(Entry record) {
        if (record.epoch() < epoch) {
            return false;
        }
        epoch = record.epoch();
        if (ended || record.seq() != lastSeq + 1) {
            return false;
        }
        lastSeq = record.seq();
        ended = record.last();
        return true;
    }

    /** The state so far, for a reader that goes on at {@code offset}. */
    public Checkpoint at(long offset) {
        return new Checkpoint(offset, epoch, lastSeq, ended);
    }
}
