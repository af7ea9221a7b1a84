package dev.reins.launcher.artifacts;

import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.BulkInput;
import java.io.IOException;
import java.io.InputStream;

/** Passes bytes on, and throws in place of those that would complete a secret. Masking would spoil a binary file. */
final class SecretGuard extends BulkInput {
    private static final int MAX_PIECE_BYTES = 256 * 1024;

    private final InputStream content;
    private final Masker masker;

    /** The end of what has been passed on, then the piece that is being looked at. */
    private final byte[] window;

    private int carried;

    static final class Found extends IOException {
        private static final long serialVersionUID = 1;
    }

    SecretGuard(InputStream content, Masker masker) {
        this.content = content;
        this.masker = masker;
        this.window = new byte[masker.lookAhead() + MAX_PIECE_BYTES];
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = content.readNBytes(window, carried, Math.min(length, MAX_PIECE_BYTES));
        if (count == 0) {
            return length == 0 ? 0 : -1;
        }
        int end = carried + count;
        if (masker.finds(window, end)) {
            throw new Found();
        }
        System.arraycopy(window, carried, into, offset, count);
        carried = Math.min(end, masker.lookAhead());
        System.arraycopy(window, end - carried, window, 0, carried);
        return count;
    }
}
