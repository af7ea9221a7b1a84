package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A running Linux container that is reached through an API. Scripts are for POSIX sh, and are under 100 kB. They run
 * with the image's ENV: as root where the provider can choose, else as the image's user. A box never calls sudo, as the
 * scripts do that themselves. They are safe to repeat, and the caller repeats a call that fails, so a box need not.
 * Every call throws {@link Gone} once the container is removed or stopped. Its first process must reap orphans.
 */
public interface Box {
    /** Runs a script to its end. It prints text, at most 1 MiB. */
    Reply run(String script, Duration deadline) throws IOException;

    /**
     * Runs a script that reads one line from stdin, detaches what it starts, and ends. The line, which is ASCII, is
     * never in a file, a log, an argument or a variable.
     */
    Reply runWithSecret(String script, String line, Duration deadline) throws IOException;

    /** Whether {@link #open} gives output as it is printed. If not, it comes when the script ends, and must be text. */
    boolean streams();

    /** The script's stdout, read only as fast as it is asked for. Closing it, from any thread, ends a blocked read. */
    InputStream open(String script, Duration deadline) throws IOException;

    /** Copies a file of any size from this host, into a directory that exists and that the image's user can write. */
    void upload(Path file, String path, Duration deadline) throws IOException;

    /** The bytes of a file of any size that the image's user can read. */
    InputStream download(String path, Duration deadline) throws IOException;

    /** @param output stdout and stderr */
    record Reply(int status, String output) {}

    /** Its message is a clause that says what became of the container. */
    final class Gone extends IOException {
        private static final long serialVersionUID = 1;

        public Gone(String message) {
            super(message);
        }
    }
}
