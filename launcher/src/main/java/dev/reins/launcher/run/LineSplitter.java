package dev.reins.launcher.run;

import dev.reins.launcher.secrets.Masker;
import dev.reins.schemas.Entry;
import java.util.Arrays;

/** Cuts one stream of a spool into masked lines, and a long line into pieces. It holds back only an unfinished line. */
final class LineSplitter {
    private static final int MAX_CONTINUATION_BYTES = 3;

    private final Masker masker;
    private final Sink sink;
    private byte[] held = new byte[0];
    /** The spool offset of the first held byte. */
    private long offset;

    @FunctionalInterface
    interface Sink {
        /** @param offsetAfter the spool offset at which a reader that has this piece goes on */
        void accept(byte[] piece, boolean more, long offsetAfter);

        /** No more is coming for now, so whatever was held back must be passed on. */
        default void finish() {}
    }

    LineSplitter(long offset, Masker masker, Sink sink) {
        this.offset = offset;
        this.masker = masker;
        this.sink = sink;
    }

    void feed(byte[] chunk) {
        byte[] bytes = chunk;
        if (held.length > 0) {
            bytes = Arrays.copyOf(held, held.length + chunk.length);
            System.arraycopy(chunk, 0, bytes, held.length, chunk.length);
        }
        int start = 0;
        for (int i = held.length; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                start = emitPieces(bytes, start, i, 0);
                emit(bytes, start, i, false);
                start = i + 1;
            }
        }
        start = emitPieces(bytes, start, bytes.length, masker.lookAhead());
        held = Arrays.copyOfRange(bytes, start, bytes.length);
    }

    /** At the end of the stream: gives what no newline followed. */
    void finish() {
        int start = emitPieces(held, 0, held.length, 0);
        if (start < held.length) {
            emit(held, start, held.length, true);
        }
        held = new byte[0];
        sink.finish();
    }

    /** Emits pieces until what is left fits in one entry, with {@code spare} to spare; returns where that starts. */
    private int emitPieces(byte[] bytes, int from, int to, int spare) {
        int start = from;
        while (to - start > Entry.MAX_DATA_BYTES + spare) {
            int cut = start + Entry.MAX_DATA_BYTES;
            // Between characters, so that the pieces of a text are text.
            for (int i = 0; i < MAX_CONTINUATION_BYTES && (bytes[cut] & 0xC0) == 0x80; i++) {
                cut--;
            }
            cut = masker.safeCut(bytes, start, cut, to);
            emit(bytes, start, cut, true);
            start = cut;
        }
        return start;
    }

    private void emit(byte[] bytes, int from, int to, boolean more) {
        offset += to - from + (more ? 0 : 1);
        sink.accept(masker.mask(Arrays.copyOfRange(bytes, from, to)), more, offset);
    }
}
