package dev.reins.sandboxes;

import org.jspecify.annotations.Nullable;

/**
 * How a provider holds jobs to a list of {@link Destination}s.
 *
 * @param missingProgram what must be installed on this host before it can
 * @param firewallHosts null if each job has {@linkplain Restraints#network a list of its own}. Otherwise a sandbox has
 *     {@linkplain SandboxProvider#setFirewall one for all its jobs}, of at most this many hosts, and ports count for nothing
 */
public record NetworkControl(
        @Nullable String missingProgram, @Nullable Integer firewallHosts) {}
