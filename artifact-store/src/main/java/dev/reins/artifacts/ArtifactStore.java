package dev.reins.artifacts;

import dev.reins.schemas.Artifact;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * Where runs' artifacts are. Each is stored under its run and its SHA-256, whole or not at all, so whoever writes one
 * again writes the same bytes. Calls block. An {@link IOException} is worth another try; a {@code Refusal} is not.
 */
public interface ArtifactStore {
    /** Stores nothing, and throws, unless the content has the artifact's size and hash. */
    void put(RunKey run, Artifact artifact, InputStream content) throws IOException;

    /** Its bytes from an offset that lies within it, or from 0. An interrupt ends a blocked read. */
    Optional<InputStream> open(RunKey run, Artifact artifact, long offset) throws IOException;

    /** Removes what unfinished puts have left. One that is under way fails. */
    void dropDrafts(RunKey run) throws IOException;

    /** Removes all of a run's, drafts too. It may be repeated. */
    void erase(RunKey run) throws IOException;
}
