package dev.reins.sandboxes.daytona;

import java.util.Map;

/** How Reins tells its own sandboxes from the others of an organisation. */
final class Labels {
    private static final String ROLE = "reins.role";
    static final String NAME = "reins.name";

    /** The warm snapshot that a sandbox started from. */
    static final String WARM = "reins.warm";
    /** The public key of a sandbox's guard. */
    static final String GUARD = "reins.guard";
    /** The snapshot that it started from, or that its warm snapshot did. */
    static final String BASE = "reins.base";
    /** The id of the volume that holds its {@link #STORE}. */
    static final String VOLUME = "reins.volume";

    static final String STORE = "reins.store";

    static final Map<String, String> EVERY_SANDBOX = Map.of(ROLE, "sandbox");
    static final Map<String, String> JANITOR = Map.of(ROLE, "janitor");

    private Labels() {}

    static Map<String, String> identity(String name) {
        return Map.of(ROLE, "sandbox", NAME, name);
    }

    /** Not so for a fork, which copies labels, nor for one that is being deleted, which is renamed. */
    static boolean isOurs(SandboxInfo sandbox) {
        return sandbox.labels().entrySet().containsAll(identity(sandbox.name()).entrySet());
    }
}
