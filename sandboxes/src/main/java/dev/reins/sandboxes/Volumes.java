package dev.reins.sandboxes;

import java.io.IOException;
import java.util.List;

/** Stores that outlive sandboxes. One is made when a {@link SandboxSpec} first names it. */
public interface Volumes {
    List<String> list(String namePrefix) throws IOException;

    /** Removes a store and all that it holds. It may be repeated. */
    void delete(String name) throws IOException;
}
