package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Sandbox;
import java.io.IOException;
import java.util.Optional;

/** The sandbox in a {@link Box}. */
public final class RemoteSandbox {
    private RemoteSandbox() {}

    /**
     * Prepares the box unless that has been done, and takes it. Whatever a snapshot brought along of a sandbox of
     * another name is dropped.
     */
    public static Sandbox create(Box box, String name, FencingToken token, BoxOptions options) throws IOException {
        throw new IOException("A box cannot be prepared yet.");
    }

    /** The sandbox, taken as by {@link #create}, unless the box was never prepared under this name or is gone. */
    public static Optional<Sandbox> find(Box box, String name, FencingToken token, BoxOptions options)
            throws IOException {
        throw new IOException("A box cannot be found yet.");
    }

    /**
     * Empties the spools and the temporary directory, so that the box's disk can be saved. No job may be running. The
     * sandbox works on, also if the box is stopped and started meanwhile.
     */
    public static void readyForSnapshot(Box box, String name, FencingToken token) throws IOException {
        throw new IOException("A box cannot be readied yet.");
    }
}
