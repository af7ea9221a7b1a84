package dev.reins.launcher;

import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Volumes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes one provider's leftovers, on a thread of its own, so that a provider that is down holds up no other. */
final class Sweeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    /** Every launcher of a site lists the same sandboxes, through an API that counts calls. */
    private static final Duration INTERVAL_AT_A_SITE = Duration.ofMinutes(5);
    /** To list its stores, a site may have to start a sandbox. */
    private static final Duration STORE_INTERVAL_AT_A_SITE = Duration.ofHours(6);

    private final SandboxProvider provider;
    private final String prefix;
    private final Supplier<Owned> owners;
    private final Set<String> failedTeardowns = ConcurrentHashMap.newKeySet();
    private final Semaphore due = new Semaphore(0);
    private final AtomicReference<Instant> storesDueAt;
    private final Thread thread;
    private boolean failing;

    /** The names that runs and threads own. */
    record Owned(Set<String> sandboxes, Set<String> stores) {}

    /** @param owners as they stand at some moment after the call, or else it throws */
    Sweeper(SandboxProvider provider, String prefix, Supplier<Owned> owners) {
        this.provider = provider;
        this.prefix = prefix;
        this.owners = owners;
        storesDueAt = new AtomicReference<>(Instant.now().plus(atASite(INTERVAL_AT_A_SITE, Duration.ZERO)));
        thread = Thread.ofVirtual().name("reins-reaper-" + provider.name()).unstarted(this::work);
    }

    void start() {
        thread.start();
    }

    void retry(String place) {
        failedTeardowns.add(place);
        due.release();
    }

    /** @param storesToo whether a store may have lost its owner, as well as a sandbox */
    void wake(boolean storesToo) {
        if (storesToo) {
            storesDueAt.set(Instant.MIN);
        }
        due.release();
    }

    private Duration atASite(Duration there, Duration otherwise) {
        return provider.site().isPresent() ? there : otherwise;
    }

    private void work() {
        Duration longest = atASite(INTERVAL_AT_A_SITE, INTERVAL);
        try {
            // The pause grows from here, so what a lagging list has left out is soon seen.
            Duration pause = INTERVAL;
            while (true) {
                due.drainPermits();
                boolean clean = sweep();
                if (clean) {
                    pause = Collections.max(List.of(pause, INTERVAL));
                }
                boolean woken = due.tryAcquire(pause.toSeconds(), TimeUnit.SECONDS);
                pause = woken ? FIRST_RETRY : Collections.min(List.of(pause.multipliedBy(2), longest));
            }
        } catch (InterruptedException | InterruptException _) {
            // Closed.
        }
    }

    /** Returns whether all that it found is removed. */
    boolean sweep() {
        failedTeardowns.removeIf(place -> remove("sandbox", place, provider::destroy));
        try {
            boolean clean = sweepSandboxes();
            clean &= sweepStores();
            failing = false;
            return clean && failedTeardowns.isEmpty();
        } catch (InterruptException closed) {
            throw closed;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                LOG.warn(
                        "Cannot tell what is left over on {}, and will keep looking: {}",
                        provider.name(),
                        e.toString());
            }
            failing = true;
            return false;
        }
    }

    private boolean sweepSandboxes() throws IOException {
        return removeUnowned("sandbox", provider.list(prefix), Owned::sandboxes, provider::destroy);
    }

    private boolean sweepStores() throws IOException {
        Instant now = Instant.now();
        Optional<Volumes> volumes = provider.volumes();
        if (volumes.isEmpty() || now.isBefore(storesDueAt.get())) {
            return true;
        }
        storesDueAt.set(now.plus(atASite(STORE_INTERVAL_AT_A_SITE, Duration.ZERO)));
        boolean clean = false;
        try {
            Map<String, String> stores = volumes.get().list(prefix).stream()
                    .distinct()
                    .collect(Collectors.toMap(name -> name, name -> name));
            clean = removeUnowned("store", stores, Owned::stores, volumes.get()::delete);
            return clean;
        } finally {
            if (!clean) {
                storesDueAt.set(Instant.MIN);
            }
        }
    }

    /** @param listed places by name */
    private boolean removeUnowned(
            String kind, Map<String, String> listed, Function<Owned, Set<String>> names, Removal removal) {
        if (listed.isEmpty()) {
            return true;
        }
        Set<String> inUse = names.apply(owners.get());
        boolean clean = true;
        for (Map.Entry<String, String> found : listed.entrySet()) {
            if (inUse.contains(SandboxNames.owned(found.getKey()))) {
                continue;
            }
            if (remove(kind, found.getValue(), removal)) {
                LOG.info("Removed the {} {}, which no run or thread owns", kind, found.getKey());
            } else {
                clean = false;
            }
        }
        return clean;
    }

    private static boolean remove(String kind, String place, Removal removal) {
        try {
            removal.remove(place);
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot remove the {} {}, and will try again: {}", kind, place, e.toString());
            return false;
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    @FunctionalInterface
    private interface Removal {
        void remove(String place) throws IOException;
    }
}
