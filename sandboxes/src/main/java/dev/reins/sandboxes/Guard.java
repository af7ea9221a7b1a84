package dev.reins.sandboxes;

import java.io.IOException;

/** A sandbox's second user, which can keep a key from its jobs. See docs/keys.md. */
public interface Guard {
    /**
     * Starts a key holder in place of any other, and returns its port on the sandbox's loopback. Only the guard can read
     * the order, whatever has run in the sandbox before. The port is not vouched for.
     */
    int hold(byte[] order) throws IOException;

    /** Ends the key holder, if there is one. */
    void release() throws IOException;
}
