package dev.reins.sandboxes;

import java.io.IOException;
import java.util.List;

/** One supervised command. It is detached: it carries on whatever becomes of the process that started it. */
public interface Job {
    /**
     * Starts the command, unless it has ever been started or stopped.
     *
     * @throws IllegalArgumentException if a variable's name is not a shell identifier, or any text holds a NUL
     * @throws SandboxRefusal if the restraints need what the provider or the image lacks
     */
    void start(JobSpec spec) throws IOException;

    /** Follows a started or stopped job's output from these byte offsets. */
    Spool follow(long stdoutOffset, long stderrOffset) throws IOException;

    /**
     * Feeds a message to the stdin of an {@linkplain JobSpec#interactive() interactive} job. Messages are numbered
     * from 1; each is fed once, in order, however often it is sent. An empty message closes stdin.
     */
    void send(int number, byte[] message) throws IOException;

    /** Answers a {@link Spool.Question}. The first answer stands. */
    void answer(String questionId, byte[] answer) throws IOException;

    /**
     * Asks the job to end, without waiting: TERM to all its processes, and KILL after its grace. A job stopped before
     * its start never runs, and exits with 143.
     */
    void stop() throws IOException;

    /** Whether it has an exit status, however much of its output is still unread. */
    boolean hasExited() throws IOException;

    /** The first few hosts that its {@link Restraints#network} has kept it from, as it spelt them. */
    default List<String> blockedHosts() throws IOException {
        return List.of();
    }
}
