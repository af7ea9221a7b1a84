package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.util.Optional;

/** How a provider knows that a public key is the guard's, and not that of a job which answers in its place. */
@FunctionalInterface
public interface GuardTrust {
    GuardTrust NONE = _ -> Optional.empty();

    /** The key in hexadecimal, or empty if the box has no guard to be trusted. */
    Optional<String> publicKey(Question box) throws IOException;

    @FunctionalInterface
    interface Question {
        /** What the box says that it is. Empty if it has no guard, or if its jobs can become root. */
        Optional<String> ask() throws IOException;
    }
}
