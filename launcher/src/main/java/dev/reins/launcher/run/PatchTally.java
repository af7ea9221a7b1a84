package dev.reins.launcher.run;

import dev.reins.schemas.Changes;

/** Counts a patch's files and lines as its entries go by. */
final class PatchTally {
    void add(byte[] piece, boolean more) {}

    Changes changes() {
        return new Changes(0, 0, 0);
    }
}
