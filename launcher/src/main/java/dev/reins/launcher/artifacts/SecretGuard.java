package dev.reins.launcher.artifacts;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.BulkInput;
import java.io.IOException;
import java.io.InputStream;

/** Passes bytes on, and throws before the first of a secret's. Masking would spoil a binary file. */
public final class SecretGuard extends BulkInput {
    public static final int PIECE_BYTES = 256 * 1024;

    private final InputStream content;
    private final Masker masker;
    /** What has been searched, up to {@code end}. What lies past {@code cleared} may be the start of a secret. */
    private final byte[] window;

    private int position;
    private int cleared;
    private int end;

    public static final class Found extends IOException {
        private static final long serialVersionUID = 1;
    }

    public SecretGuard(InputStream content, Masker masker) {
        this.content = content;
        this.masker = masker;
        this.window = new byte[masker.lookAhead() + PIECE_BYTES];
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length > 0 && position == cleared && !refill()) {
            return -1;
        }
        int count = Math.min(length, cleared - position);
        System.arraycopy(window, position, into, offset, count);
        position += count;
        return count;
    }

    private boolean refill() throws IOException {
        int held = end - cleared;
        System.arraycopy(window, cleared, window, 0, held);
        position = 0;
        cleared = 0;
        end = held + content.readNBytes(window, held, window.length - held);
        if (masker.finds(window, end)) {
            throw new Found();
        }
        cleared = end < window.length ? end : PIECE_BYTES;
        return cleared > 0;
    }
}
