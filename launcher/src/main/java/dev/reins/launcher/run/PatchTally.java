package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Changes;
import dev.reins.schemas.Entry;
import java.util.Arrays;

/** Counts a patch's files and lines as its entries go by. */
final class PatchTally {
    private static final byte[] FILE_HEADER = "diff --git ".getBytes(UTF_8);

    private byte[] header = new byte[0];
    private boolean inHunks;
    private boolean midLine;
    private int files;
    private long insertions;
    private long deletions;
    private long bytes;
    private long bytesPrinted;

    void add(Entry entry) {
        byte[] piece = entry.data();
        if (!midLine && piece.length > 0) {
            count(piece);
        }
        midLine = entry.more();
        bytes += piece.length + (midLine ? 0 : 1);
        bytesPrinted = entry.stdoutOffset();
    }

    private void count(byte[] line) {
        if (Arrays.mismatch(line, FILE_HEADER) == FILE_HEADER.length) {
            // A file that became a link has the same header twice.
            files += Arrays.equals(line, header) ? 0 : 1;
            header = line;
            inHunks = false;
        } else if (line[0] == '@') {
            inHunks = true;
        } else if (inHunks && line[0] == '+') {
            insertions++;
        } else if (inHunks && line[0] == '-') {
            deletions++;
        }
    }

    /** A mask is always shorter than what it hides. */
    boolean wasMasked() {
        return bytes != bytesPrinted;
    }

    Changes changes() {
        return new Changes(files, insertions, deletions);
    }
}
