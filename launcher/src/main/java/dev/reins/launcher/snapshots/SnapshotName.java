package dev.reins.launcher.snapshots;

import dev.reins.schemas.Json;
import dev.reins.schemas.Sha256;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Of the snapshots of one recipe, only the newest is kept.
 *
 * @param recipe the installation's prefix, and a digest of what was asked for and by whom
 * @param state a digest of those of the setup's inputs that change by themselves and that the launcher can see
 * @param generation one more than that of the snapshot that it replaces, so that rival makers choose the same name
 */
public record SnapshotName(String recipe, String state, int generation) {
    private static final Pattern FORM = Pattern.compile("(.+-\\p{XDigit}{24})-(\\p{XDigit}{12})-(\\d{1,9})");

    public static SnapshotName first(String prefix, Object recipe, Object state) {
        return new SnapshotName(prefix + digest(recipe, 24), digest(state, 12), 1);
    }

    public static Optional<SnapshotName> parse(String name) {
        return Optional.of(FORM.matcher(name))
                .filter(Matcher::matches)
                .map(parts -> new SnapshotName(parts.group(1), parts.group(2), Integer.parseInt(parts.group(3))));
    }

    /** What the names of all its generations start with. */
    public String line() {
        return recipe + "-" + state + "-";
    }

    public SnapshotName next() {
        return new SnapshotName(recipe, state, generation + 1);
    }

    @Override
    public String toString() {
        return line() + generation;
    }

    private static String digest(Object value, int digits) {
        return Sha256.hex(Json.bytes(value)).substring(0, digits);
    }
}
