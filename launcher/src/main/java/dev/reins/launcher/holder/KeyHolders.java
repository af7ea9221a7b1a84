package dev.reins.launcher.holder;

import dev.reins.launcher.pins.FileTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The holders that one boot of a launcher gives its new runs: one for each address and upstream, so a changed key gets
 * a new one. Thread-safe.
 */
public final class KeyHolders {
    private static final Logger LOG = LoggerFactory.getLogger(KeyHolders.class);
    /** How long a meter is kept for a launcher that has not come back. */
    private static final Duration METERS_KEPT = Duration.ofDays(30);

    private final Path root;
    private final Map<Purpose, Started> started = new ConcurrentHashMap<>();

    private record Purpose(String listenOn, Upstream upstream) {}

    private record Started(KeyHolder holder, HolderRecord process) {
        boolean isServing() throws IOException {
            return holder.isAlive() && HolderRecord.read(holder.directory()).equals(Optional.of(process));
        }
    }

    public record Admission(KeyHolder holder, int port, Pass pass) {}

    public KeyHolders(Path root) {
        this.root = root.toAbsolutePath();
    }

    /** Has a holder honour the grant's token until it is revoked or the time has come. */
    public Admission admit(String listenOn, Upstream upstream, Grant grant, Instant until)
            throws IOException, InterruptedException {
        return KeyHolder.exclusively(Files.createDirectories(root), () -> {
            var purpose = new Purpose(listenOn, upstream);
            Started current = started.get(purpose);
            if (current == null || !current.isServing()) {
                sweep();
                current = start(purpose);
                started.put(purpose, current);
            }
            Pass pass =
                    Pass.namedBy(grant.token(), current.holder().directory()).orElseThrow();
            pass.issue(grant, until);
            return new Admission(current.holder(), current.process().port(), pass);
        });
    }

    private Started start(Purpose purpose) throws IOException, InterruptedException {
        var holder = new KeyHolder(Files.createTempDirectory(root, "holder-"));
        return new Started(holder, holder.start(purpose.listenOn(), 0, purpose.upstream()));
    }

    private void sweep() throws IOException {
        for (KeyHolder holder : all()) {
            if (!holder.isAlive() && !Pass.anyUsedSince(Instant.now().minus(METERS_KEPT), holder.directory())) {
                started.values().removeIf(it -> it.holder().equals(holder));
                FileTree.delete(holder.directory());
            }
        }
    }

    private List<KeyHolder> all() throws IOException {
        try (Stream<Path> entries = Files.list(root)) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith("holder-"))
                    .map(KeyHolder::new)
                    .toList();
        }
    }

    /** Ends those that no run needs, which another launcher may have taken over, and waits until they have gone. */
    public void stopIdle() {
        stop(holder -> !Pass.anyValidAt(Instant.now(), holder.directory()));
    }

    /** Whoever started them. */
    public void stopAll() {
        stop(_ -> true);
    }

    private void stop(Predicate<KeyHolder> which) {
        if (!Files.isDirectory(root)) {
            return;
        }
        try {
            List<KeyHolder> leaving = KeyHolder.exclusively(root, () -> {
                List<KeyHolder> chosen = all().stream().filter(which).toList();
                for (KeyHolder holder : chosen) {
                    HolderRecord.delete(holder.directory());
                }
                return chosen;
            });
            for (KeyHolder holder : leaving) {
                holder.awaitExit();
            }
        } catch (IOException e) {
            LOG.warn("A key holder may still be running; delete {} to end it: {}", root, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
