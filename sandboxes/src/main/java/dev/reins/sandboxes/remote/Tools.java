package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.nio.file.Path;

/** Puts host directories, such as a pinned harness, into a box. */
public final class Tools {
    public static final String DIRECTORY = "/opt/reins/tools";

    private Tools() {}

    /** Installs the tool under its own name in the directory, once and atomically. The box need not be a sandbox. */
    public static void install(Box box, Path tool, String directory) throws IOException {
        throw new IOException("Tools cannot be installed yet.");
    }
}
