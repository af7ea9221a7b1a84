package dev.reins.projector.scheduler;

import dev.reins.schemas.Heritage;
import dev.reins.schemas.ThreadKey;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler remembers of a thread between its runs.
 *
 * @param turns how many of its runs have been given to a launcher and have finished
 * @param home where its sandbox is, if it has one
 */
record ThreadState(
        ThreadKey key,
        int turns,
        Instant idleSince,
        @Nullable Home home) {
    record Home(String hostId, @Nullable String site, String provider, Heritage heritage) {}
}
