package dev.reins.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reins.schemas.EntryCodec;
import org.jspecify.annotations.Nullable;

/** Reads the runs of a series of journal keys. A run's lines come in bursts, and a burst shares one string. */
final class RunKeys {
    private @Nullable String run;
    private byte[] prefix = new byte[0];

    /** Null if it is no key of ours. */
    @Nullable
    String runOf(byte @Nullable [] key) {
        // A stray key may name a tenant alone, which is the start of all its runs' keys.
        if (run == null || run.indexOf('/') < 0 || !EntryCodec.hasPrefix(key, prefix)) {
            run = EntryCodec.runOf(key);
            prefix = (run + "/").getBytes(ISO_8859_1);
        }
        return run;
    }
}
