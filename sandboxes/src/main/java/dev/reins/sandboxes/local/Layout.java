package dev.reins.sandboxes.local;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.nio.file.Path;
import java.util.List;

/** The parts of a sandbox's directory on the host. */
record Layout(Path directory) {
    /** The name of a sandbox or a job, once it is known to be safe as a file name. */
    static String checkedName(String name) {
        return Supervisor.checkedName(name);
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

    /** What a snapshot keeps. */
    List<Path> lasting() {
        return List.of(workspace(), home());
    }

    /** In a sandbox that was made from a snapshot, the link that keeps that one's files. */
    Path origin() {
        return directory.resolve("origin");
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
