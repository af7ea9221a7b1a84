package dev.reins.schemas;

/**
 * A place from which a run can be read: the state of the reader's rule before the record at {@code offset}.
 *
 * @param epoch the highest epoch before it
 * @param lastSeq the last accepted entry before it
 * @param ended whether that entry was the final one
 */
public record Checkpoint(long offset, long epoch, long lastSeq, boolean ended) {
    public static Checkpoint beforeFirstRecord(long offset) {
        return new Checkpoint(offset, 0, 0, false);
    }

    public Checkpoint movedTo(long laterOffset) {
        return laterOffset <= offset ? this : new Checkpoint(laterOffset, epoch, lastSeq, ended);
    }
}
