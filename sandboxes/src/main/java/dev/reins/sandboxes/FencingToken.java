package dev.reins.sandboxes;

/** Ranks a sandbox's owners: by the turn of its thread, and within one run by the epoch. */
public record FencingToken(int turn, long epoch) implements Comparable<FencingToken> {
    /** For a sandbox that never changes hands. */
    public static final FencingToken FIRST = new FencingToken(0, 1);

    @Override
    public int compareTo(FencingToken other) {
        return turn != other.turn ? Integer.compare(turn, other.turn) : Long.compare(epoch, other.epoch);
    }
}
