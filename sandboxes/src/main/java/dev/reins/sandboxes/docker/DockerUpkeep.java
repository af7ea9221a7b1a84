package dev.reins.sandboxes.docker;

import dev.reins.sandboxes.Inspection;
import dev.reins.sandboxes.Inspection.Makeup;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.Upkeep.Surroundings;
import dev.reins.sandboxes.docker.Containers.Container;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A base is an image's name: a tag that comes to mean another image replaces nothing. */
record DockerUpkeep(Containers containers, DockerSnapshots snapshots, DockerVolumes volumes) implements Upkeep {
    @Override
    public String configuredBase() {
        return containers.settings().image();
    }

    @Override
    public Optional<Inspection> inspect(String place, SandboxSpec spec) throws IOException {
        Container container = containers.named(place).orElse(null);
        if (container == null) {
            return Optional.empty();
        }
        String store = container.label(Labels.STORE);
        return Optional.of(new Inspection(
                container.label(Labels.SANDBOX).equals(place),
                spec.image() == null ? baseOf(container) : spec.image(),
                spec.image() == null ? configuredBase() : null,
                // A container's image and labels are both fixed as it is made, so these two cannot drift apart.
                new Makeup(
                        container.imageId(),
                        container.mountedAt(DockerVolumes.MOUNT).orElse(Makeup.NO_MOUNT)),
                new Makeup(container.imageId(), store.isEmpty() ? Makeup.NO_MOUNT : DockerVolumes.volumeOf(store))));
    }

    /** With no label, only the image's id can tell. */
    private @Nullable String baseOf(Container container) throws IOException {
        if (!container.label(Labels.BASE).isEmpty()) {
            return container.label(Labels.BASE);
        } else if (!container.label(Labels.SNAPSHOT).isEmpty()) {
            return null;
        }
        return container.imageId().equals(snapshots.base(SandboxSpec.DEFAULT))
                ? configuredBase()
                : "the image " + container.imageId();
    }

    @Override
    public Surroundings survey(String place, String store) throws IOException {
        String volume = DockerVolumes.volumeOf(store);
        return new Surroundings(
                containers.twinsOf(place),
                volume,
                volumes.exists(store) ? null : "Reins has no volume named " + volume);
    }
}
