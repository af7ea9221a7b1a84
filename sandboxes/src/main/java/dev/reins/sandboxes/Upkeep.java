package dev.reins.sandboxes;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells whether a kept sandbox should be replaced, and may be. Its base is the image or snapshot that it began from. */
public interface Upkeep {
    /** The base of a sandbox whose spec names none. */
    String configuredBase();

    /** Describes whatever is at the place, and changes nothing. Empty if nothing is. */
    Optional<Inspection> inspect(String place, SandboxSpec spec) throws IOException;

    /** Asks once for a stopped sandbox to be started. True if that is refused because of the host that it lies on. */
    default boolean isStranded(String place) throws IOException {
        return false;
    }

    /** Apart from the inspection, since it takes a listing and matters only ahead of a replacement. */
    Surroundings survey(String place, String store) throws IOException;

    /**
     * @param twins the other sandboxes that carry the same identity
     * @param mount what a new sandbox with this store would mount
     * @param storeFault a clause that says why it could not
     */
    record Surroundings(
            List<String> twins, String mount, @Nullable String storeFault) {}
}
