package dev.reins.launcher.snapshots;

import dev.reins.schemas.RunKey;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;

/** Which of this launcher's runs are making a snapshot, so that others which want it can wait. */
public final class Makers {
    private static final int MAX_FRUITLESS = 1024;

    private final Map<String, Claim> claims = new HashMap<>();

    /** Recipes whose last setup left no snapshot, so that waiting for the next would only cost time. */
    private final SequencedSet<String> fruitless = new LinkedHashSet<>();

    private record Claim(RunKey maker, CompletableFuture<RunKey> over) {}

    /** Makes the run the maker, unless another is worth waiting for. Then it gives the end of that one's attempt. */
    public synchronized Optional<CompletableFuture<?>> claim(SnapshotName name, RunKey run) {
        Claim claim = claims.computeIfAbsent(name.line(), _ -> new Claim(run, new CompletableFuture<>()));
        return claim.maker().equals(run) || fruitless.contains(name.recipe())
                ? Optional.empty()
                : Optional.of(claim.over());
    }

    public synchronized void recordOutcome(SnapshotName name, boolean saved) {
        fruitless.remove(name.recipe());
        if (!saved && fruitless.add(name.recipe()) && fruitless.size() > MAX_FRUITLESS) {
            fruitless.removeFirst();
        }
    }

    /** Wakes those that wait for the run, if any do. */
    public synchronized void release(RunKey run) {
        claims.values()
                .removeIf(claim -> claim.maker().equals(run) && claim.over().complete(run));
    }
}
