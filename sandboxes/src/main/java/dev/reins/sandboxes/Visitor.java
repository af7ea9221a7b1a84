package dev.reins.sandboxes;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * A way into a sandbox for someone who does not own it. It takes no {@link FencingToken}, may be used while jobs run,
 * and has their rights. No call is repeated for long, and any may block a thread's carrier.
 */
public interface Visitor {
    int MAX_OUTPUT_BYTES = 1 << 20;

    /** Runs a command in the workspace, and kills it at the deadline. Gives the start of its stdout, which must be text. */
    String run(List<String> argv, Duration deadline) throws IOException;

    /** As {@link Sandbox#read}, for a file in the workspace or one that {@link #run} has made. */
    Download read(String path, Duration deadline) throws IOException;

    /** @throws SandboxRefusal if this provider's sandboxes have none of their own */
    Ports ports() throws SandboxRefusal;

    @FunctionalInterface
    interface Ports {
        /**
         * @param vouched whether the image named it, and not a request. If not, it must be the sandbox's own
         * @param life after which its connections may end
         * @throws SandboxRefusal if nothing listens there
         */
        Port open(int number, boolean vouched, Duration life) throws IOException;
    }
}
