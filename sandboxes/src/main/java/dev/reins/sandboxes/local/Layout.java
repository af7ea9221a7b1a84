package dev.reins.sandboxes.local;

import java.nio.file.Path;
import java.util.regex.Pattern;

/** The parts of a sandbox's directory on the host. */
record Layout(Path directory) {
    private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[A-Za-z0-9._-]{1,240}");

    /** The name of a sandbox or a job, once it is known to be safe as a file name. */
    static String checkedName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a sandbox or a job. Use 1 to 240 letters, digits, dots, dashes and underscores."
                            .formatted(name));
        }
        return name;
    }

    Path workspace() {
        return directory.resolve("workspace");
    }

    Path home() {
        return directory.resolve("home");
    }

    Path tmp() {
        return directory.resolve("tmp");
    }

    /** The spools. Made last and moved away first, so the sandbox is whole exactly while this exists. */
    Path jobs() {
        return directory.resolve("jobs");
    }

    /** Where the spools are while the sandbox is being destroyed. */
    Path doomedJobs() {
        return directory.resolve("doomed");
    }
}
