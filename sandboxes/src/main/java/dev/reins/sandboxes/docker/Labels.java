package dev.reins.sandboxes.docker;

/** How Reins knows its own among an engine's containers, images and volumes. */
final class Labels {
    /** On a container: its name. One that somebody starts from a snapshot inherits the label, but not the name. */
    static final String SANDBOX = "dev.reins.sandbox";
    /** On a container and its snapshots: the name of the image that they came from. */
    static final String BASE = "dev.reins.base";
    /** On a container and its snapshots: the USER of the image that they came from. */
    static final String USER = "dev.reins.user";
    /** On a container and its snapshots: the size of the image that they came from. */
    static final String BASE_BYTES = "dev.reins.base-bytes";

    /** On a container: whether its image was the operator's choice. A request's own could feign a guard. */
    static final String CONFIGURED = "dev.reins.configured-image";

    static final String SNAPSHOT = "dev.reins.snapshot";
    static final String STORE = "dev.reins.store";
    static final String TOOLS = "dev.reins.tools";
    static final String SITE = "dev.reins.site";

    private Labels() {}
}
