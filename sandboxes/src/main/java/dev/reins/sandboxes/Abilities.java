package dev.reins.sandboxes;

import org.jspecify.annotations.Nullable;

/**
 * What a provider can honour.
 *
 * @param images {@link SandboxSpec#image}
 * @param namedSnapshots {@link SandboxSpec#snapshot}
 * @param root {@link Restraints#asRoot}, though an image may still withhold it
 * @param readOnlyWorkspace {@link Restraints#readOnlyWorkspace}
 * @param network null if it cannot hold jobs to a list of hosts
 */
public record Abilities(
        boolean images,
        boolean namedSnapshots,
        boolean root,
        boolean readOnlyWorkspace,
        @Nullable NetworkControl network) {}
