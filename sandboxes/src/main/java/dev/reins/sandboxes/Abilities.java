package dev.reins.sandboxes;

/**
 * What a provider can honour.
 *
 * @param images {@link SandboxSpec#image}
 * @param namedSnapshots {@link SandboxSpec#snapshot}
 * @param root {@link Restraints#asRoot}, though an image may still withhold it
 */
public record Abilities(boolean images, boolean namedSnapshots, boolean root) {
    public static final Abilities NONE = new Abilities(false, false, false);
}
