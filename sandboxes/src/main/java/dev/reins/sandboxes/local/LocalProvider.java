package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Snapshots;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@code local} provider: each job runs in Linux namespaces of its own, made by bubblewrap. */
public final class LocalProvider extends DirectoryProvider {
    private final Snapshots snapshots;

    /**
     * @param root where new sandboxes go; jobs never see it
     * @param mounts more host paths that jobs see, read-only and at the same path
     * @param hidden host paths that jobs must not see, even under {@code /usr} or a mount
     */
    public LocalProvider(Path root, List<Path> mounts, List<Path> hidden) {
        super(
                "local",
                root,
                new Bubblewrap(
                        mounts, Stream.concat(hidden.stream(), Stream.of(root)).toList()));
        snapshots = new DirectorySnapshots(this, root.toAbsolutePath().normalize(), mounts + " without " + hidden);
    }

    @Override
    public Optional<Snapshots> snapshots() {
        return Optional.of(snapshots);
    }
}
