package dev.reins.sandboxes;

import java.io.IOException;

/** A provider will not do what was asked. The message is for the user, and names the cause and the remedy. */
public final class SandboxRefusal extends IOException {
    private static final long serialVersionUID = 1;

    private final Kind kind;

    public enum Kind {
        /** What was asked for is wrong, such as an image or a snapshot that does not exist. */
        INVALID,
        /** This provider or this image cannot do it. */
        UNSUPPORTED,
        /** The same request may work later, as when a quota is used up or the service is down. */
        UNAVAILABLE
    }

    public SandboxRefusal(String message) {
        this(Kind.INVALID, message);
    }

    public SandboxRefusal(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
