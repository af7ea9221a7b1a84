package dev.reins.sandboxes.docker;

import dev.reins.sandboxes.remote.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The volume that holds an engine's tools, and that every sandbox sees read-only. It also carries the engine's
 * identity, since Podman makes up a new id whenever it is asked.
 */
final class ToolShelf {
    private static final String VOLUME = "reins-tools";
    private static final Duration FILLER_LIFE = Duration.ofMinutes(15);
    /** Without nocopy, an engine fills an empty volume with what the image has at that path. */
    static final String READ_ONLY = VOLUME + ":" + Tools.DIRECTORY + ":ro,nocopy";

    private final Containers containers;
    private final Images images;
    private final ReentrantLock filling = new ReentrantLock();
    private volatile String site = UUID.randomUUID().toString();

    ToolShelf(Containers containers, Images images) {
        this.containers = containers;
        this.images = images;
    }

    /** Makes the volume unless it is there. One that was removed comes back with the identity that it had. */
    String ensure() throws IOException {
        String found = DockerVolumes.ensure(containers.engine(), VOLUME, Labels.SITE, site);
        site = found;
        return found;
    }

    /** Only the operator's image is given the volume to write: a request's could change the tools of all. */
    void supply(Path tool) throws IOException {
        try {
            filling.lockInterruptibly();
        } catch (InterruptedException _) {
            throw Engine.interrupted();
        }
        try {
            String filler = containers.startBriefly(
                    new Containers.Plan(
                            images.require(containers.settings().image()).id(),
                            Map.of(Labels.TOOLS, ""),
                            List.of(VOLUME + ":" + Tools.DIRECTORY + ":rw,nocopy")),
                    FILLER_LIFE);
            try {
                Tools.install(new DockerBox(containers.engine(), filler), tool, Tools.DIRECTORY);
            } finally {
                containers.remove(filler);
            }
        } finally {
            filling.unlock();
        }
    }
}
