package dev.reins.sandboxes.docker;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * The configuration's {@code providers.docker}, with a default for whatever is left out.
 *
 * @param image for requests that name none, and for putting tools in place
 * @param network the engine's network that sandboxes join
 * @param pids the most processes and threads in one sandbox
 */
public record DockerSettings(
        @Nullable String host, String image, String network, Double cpus, Integer memoryMiB, Integer pids) {
    private static final String IMAGE = "mcr.microsoft.com/devcontainers/base:bookworm";
    private static final String NETWORK = "bridge";
    private static final double CPUS = 4;
    private static final int MEMORY_MIB = 4096;
    private static final int PIDS = 2048;

    public static final DockerSettings DEFAULT = new DockerSettings(null, IMAGE, NETWORK, CPUS, MEMORY_MIB, PIDS);

    public DockerSettings {
        image = requireNonNullElse(image, IMAGE);
        network = requireNonNullElse(network, NETWORK);
        cpus = requireNonNullElse(cpus, CPUS);
        memoryMiB = requireNonNullElse(memoryMiB, MEMORY_MIB);
        pids = requireNonNullElse(pids, PIDS);
    }
}
