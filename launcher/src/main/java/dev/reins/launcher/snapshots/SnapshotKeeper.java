package dev.reins.launcher.snapshots;

import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Snapshots;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an installation's snapshots within their bounds. */
public final class SnapshotKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotKeeper.class);
    private static final Duration INTERVAL = Duration.ofMinutes(10);

    private final List<SandboxProvider> providers;
    private final String prefix;
    private final SnapshotSettings settings;
    private final Makers makers = new Makers();
    private final Semaphore due = new Semaphore(0);
    private final Thread thread = Thread.ofVirtual().name("reins-snapshots").unstarted(this::work);

    public SnapshotKeeper(List<SandboxProvider> providers, String prefix, SnapshotSettings settings) {
        this.providers = providers;
        this.prefix = prefix;
        this.settings = settings;
    }

    /** The latest generation of a name, whether or not it can be used. */
    public static Optional<SnapshotName> latest(Snapshots snapshots, SnapshotName name) throws IOException {
        return snapshots.list(name.line()).stream()
                .flatMap(saved -> SnapshotName.parse(saved.name()).stream())
                .max(Comparator.comparingInt(SnapshotName::generation));
    }

    public Makers makers() {
        return makers;
    }

    public void start() {
        thread.start();
    }

    public void sweepSoon() {
        due.release();
    }

    private void work() {
        try {
            while (true) {
                due.drainPermits();
                providers.forEach(provider -> provider.snapshots().ifPresent(snapshots -> sweep(provider, snapshots)));
                var _ = due.tryAcquire(INTERVAL.toSeconds(), TimeUnit.SECONDS);
            }
        } catch (InterruptedException _) {
            // Closed.
        }
    }

    private void sweep(SandboxProvider provider, Snapshots snapshots) {
        try {
            settings.surplus(snapshots.list(prefix), Instant.now()).forEach(name -> evict(snapshots, name));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot list the {} snapshots, and will look again: {}", provider.name(), e.toString());
        }
    }

    private static void evict(Snapshots snapshots, String name) {
        try {
            snapshots.delete(name);
            LOG.info("Evicted the snapshot {}", name);
        } catch (IOException e) {
            LOG.warn("Cannot evict the snapshot {}, and will try again: {}", name, e.toString());
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
