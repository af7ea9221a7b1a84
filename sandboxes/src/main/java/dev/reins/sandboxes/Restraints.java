package dev.reins.sandboxes;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a job is held to, beyond the sandbox's own confinement.
 *
 * @param readOnlyWorkspace only where the provider has that {@linkplain Abilities#readOnlyWorkspace ability}
 * @param etcFiles read-only text files by their path under /etc; only where the provider isolates
 * @param deskFiles read-only text files by their name in the job's {@linkplain Sandbox#desk desk}; with none, it has no desk
 * @param asRoot whether it runs as root, to install packages; only where the provider has that {@linkplain Abilities#root ability}
 * @param network all that it may reach, or null for no such bound; only where the provider's {@link NetworkControl} works by job
 */
public record Restraints(
        boolean readOnlyWorkspace,
        Map<String, String> etcFiles,
        Map<String, String> deskFiles,
        boolean asRoot,
        @Nullable List<Destination> network) {
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]*");
    private static final Set<String> DESKS_OWN = Set.of("ask", "questions", "answers");

    public static final Restraints NONE = new Restraints(false, Map.of(), Map.of());
    public static final Restraints AS_ROOT = new Restraints(false, Map.of(), Map.of(), true, null);

    public Restraints(boolean readOnlyWorkspace, Map<String, String> etcFiles, Map<String, String> deskFiles) {
        this(readOnlyWorkspace, etcFiles, deskFiles, false, null);
    }

    public Restraints {
        for (String path : etcFiles.keySet()) {
            if (!Arrays.stream(path.split("/", -1)).allMatch(NAME.asMatchPredicate())) {
                throw new IllegalArgumentException(
                        "'%s' cannot be put under /etc. Give a relative path of plain names.".formatted(path));
            }
        }
        for (String name : deskFiles.keySet()) {
            if (!NAME.matcher(name).matches() || DESKS_OWN.contains(name)) {
                throw new IllegalArgumentException(
                        "'%s' cannot be put in a desk. Give a plain name that the desk does not use.".formatted(name));
            }
        }
    }

    public boolean needsIsolation() {
        return readOnlyWorkspace || !etcFiles.isEmpty() || network != null;
    }

    public boolean hasDesk() {
        return !deskFiles.isEmpty();
    }
}
