package dev.reins.projector.fold;

import dev.reins.schemas.Checkpoint;
import java.nio.ByteBuffer;

/**
 * The part of a run's state that changes with every line, in a form that is cheap to store.
 *
 * @param spanStart the first offset of the open span
 * @param due whether the run has moved since it was last published
 */
record Position(Checkpoint frontier, long spanStart, boolean due) {
    private static final int BYTES = 4 * Long.BYTES + 2;

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putLong(frontier.offset())
                .putLong(frontier.epoch())
                .putLong(frontier.lastSeq())
                .put((byte) (frontier.ended() ? 1 : 0))
                .putLong(spanStart)
                .put((byte) (due ? 1 : 0))
                .array();
    }

    static Position decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return new Position(
                new Checkpoint(in.getLong(), in.getLong(), in.getLong(), in.get() == 1), in.getLong(), in.get() == 1);
    }
}
