package dev.reins.sandboxes;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Saved sandboxes from which new ones start warm. Names are of lower-case letters, digits and dashes. */
public interface Snapshots {
    /** What a sandbox of this spec would start from. It changes when a tag or a name comes to mean something else. */
    String base(SandboxSpec spec) throws IOException;

    /** The snapshot, if it is whole and can be used now. */
    Optional<Saved> find(String name) throws IOException;

    /**
     * Saves a sandbox's files but for its spools, its temporary directory and its volume. No job may be running, and
     * the sandbox works on afterwards. The snapshot appears whole or not at all, and the first of a name stands.
     */
    void save(String place, FencingToken token, String name) throws IOException;

    List<Saved> list(String namePrefix) throws IOException;

    /** Sandboxes that started from it are unharmed: it may stay until they are gone. It may be repeated. */
    void delete(String name) throws IOException;

    record Saved(String name, Instant createdAt, long bytes) {}
}
