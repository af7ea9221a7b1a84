package dev.reins.sandboxes;

/**
 * What a provider can honour.
 *
 * @param images {@link SandboxSpec#image}
 * @param namedSnapshots {@link SandboxSpec#snapshot}
 * @param root {@link Restraints#asRoot}, though an image may still withhold it
 * @param readOnlyWorkspace {@link Restraints#readOnlyWorkspace}
 */
public record Abilities(boolean images, boolean namedSnapshots, boolean root, boolean readOnlyWorkspace) {}
