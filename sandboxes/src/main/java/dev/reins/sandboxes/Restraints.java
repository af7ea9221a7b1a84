package dev.reins.sandboxes;

import java.util.Map;

/**
 * What a job is held to, beyond the sandbox's own confinement.
 *
 * @param readOnlyWorkspace only where the provider {@linkplain SandboxProvider#isolates isolates}
 * @param etcFiles read-only text files by their path under /etc; only where the provider isolates
 * @param deskFiles read-only text files by their name in the job's {@linkplain Sandbox#desk desk}; with none, it has no desk
 */
public record Restraints(boolean readOnlyWorkspace, Map<String, String> etcFiles, Map<String, String> deskFiles) {
    public static final Restraints NONE = new Restraints(false, Map.of(), Map.of());
}
