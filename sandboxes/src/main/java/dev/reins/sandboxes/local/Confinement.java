package dev.reins.sandboxes.local;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.NetworkControl;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** What differs between the providers on this host: how a command is wrapped, and what it then sees. */
interface Confinement {
    /** Whether the wrapper confines the command, and leaves no process behind when it exits. */
    boolean isolates();

    Optional<NetworkControl> networkControl();

    /** The uid and gid that must own the jobs' files, if they are not this process's. */
    OptionalInt owner();

    /** Adds what the wrapper needs to a new sandbox. It may be repeated. */
    void furnish(Layout layout) throws IOException;

    View view(Layout layout);

    String toolPath(Path tool);

    String deskPath(Desk desk);

    /** The words before the command. They must put it in a new session. */
    List<String> wrapper(Layout layout, SpoolFiles files, JobSpec spec) throws IOException;

    /** The words before a command that only reads the workspace, perhaps while a job runs. They change nothing. */
    List<String> onlooker(Layout layout) throws IOException;

    /** What to do about a trial job that failed with this message. */
    String remedy(String failure);

    /** A sandbox as its jobs see it. */
    record View(String workspace, String home, String tmp, String user, String path) {
        Map<String, String> env() {
            return Map.of("PATH", path, "HOME", home, "USER", user, "LANG", "C.UTF-8", "TMPDIR", tmp);
        }
    }
}
