package dev.reins.cli.snapshot;

import dev.reins.sandboxes.docker.EngineImages;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Where a provider keeps released images. */
interface Shelf extends AutoCloseable {
    record Entry(ReleaseName name, String state, Instant createdAt) {}

    /** The path, in the configuration, of the name that is promoted. */
    List<String> field();

    /** What that field holds now. */
    String configured();

    /** What precedes a release's name in that field. */
    String qualifier();

    List<Entry> list() throws IOException;

    /** Fails if anything has the name, or might have. */
    void requireFree(ReleaseName name) throws IOException, InterruptedException;

    void publish(ReleaseName name, EngineImages.Image image) throws IOException, InterruptedException;

    /** Why sandboxes should not start from it. */
    List<String> faults(ReleaseName name) throws IOException, InterruptedException;

    /** Makes it usable again, if it has fallen out of use and is otherwise sound. */
    void revive(ReleaseName name) throws IOException, InterruptedException;

    @Override
    void close();

    static IOException taken(String name) {
        return new IOException(
                "%s exists already, and a name is never used twice. Publish with a new run id.".formatted(name));
    }
}
