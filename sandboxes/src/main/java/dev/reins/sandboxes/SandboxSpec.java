package dev.reins.sandboxes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a new sandbox is made from. A provider is only given what its {@link Abilities} say that it can honour.
 *
 * @param image a container image, in place of the provider's own
 * @param snapshot the name of one of the provider's named snapshots, in place of its own
 * @param warm the name of one of its {@link Snapshots}, which was saved from a sandbox of the same base
 * @param volume the name of a store that outlives the sandbox, and that it sees at {@link Sandbox#volume}
 * @param firewall as for {@link SandboxProvider#setFirewall}, which must still be called
 */
public record SandboxSpec(
        @Nullable String image,
        @Nullable String snapshot,
        @Nullable String warm,
        @Nullable String volume,
        @Nullable List<Destination> firewall) {
    public static final SandboxSpec DEFAULT = new SandboxSpec(null, null, null, null);

    public SandboxSpec(
            @Nullable String image, @Nullable String snapshot, @Nullable String warm, @Nullable String volume) {
        this(image, snapshot, warm, volume, null);
    }

    public SandboxSpec withFirewall(@Nullable List<Destination> allowed) {
        return new SandboxSpec(image, snapshot, warm, volume, allowed);
    }

    /** With this base, unless it names one. */
    public SandboxSpec orFrom(String base, Abilities abilities) {
        if (image != null || snapshot != null) {
            return this;
        }
        return abilities.images()
                ? new SandboxSpec(base, null, warm, volume, firewall)
                : new SandboxSpec(null, base, warm, volume, firewall);
    }

    public SandboxSpec withWarm(@Nullable String name) {
        return new SandboxSpec(image, snapshot, name, volume, firewall);
    }

    public SandboxSpec withVolume(@Nullable String name) {
        return new SandboxSpec(image, snapshot, warm, name, firewall);
    }
}
