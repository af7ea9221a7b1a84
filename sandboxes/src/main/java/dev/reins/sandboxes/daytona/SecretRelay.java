package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Gives a script a line that must touch no disk. Only a session's command has a stdin, and it is uncertain what outlives
 * a session. So the session only copies the line into a FIFO, and the script runs apart from it, as any other does.
 */
final class SecretRelay {
    private static final String READY = "reins-relay-ready";
    private static final Duration READY_PATIENCE = Duration.ofSeconds(20);
    private static final int LIFE_SECONDS = 60;

    private SecretRelay() {}

    /** The line is sent once, to a reader that was made for it. A repeat of this call makes another. */
    static Box.Reply run(Toolbox toolbox, String script, String line, Duration deadline) throws IOException {
        String session = "reins-" + UUID.randomUUID();
        String fifo = "/tmp/." + session;
        // Either side may come first. Opening waits for the other, so "ready" means that the script is listening.
        String make = "mkfifo -m 600 %1$s 2>/dev/null; [ -p %1$s ] || exit 125".formatted(fifo);
        String relay = "%s; exec 3>%s; rm -f %2$s; echo %s; head -n 1 >&3".formatted(make, fifo, READY);
        String reader = "sh -c %s sh %s"
                .formatted(
                        DaytonaBox.quote("%s; exec sh -c \"$1\" <%s".formatted(make, fifo)), DaytonaBox.quote(script));
        var reply = new Pending<>(() -> toolbox.execute(reader + " </dev/null", deadline));
        try {
            toolbox.createSession(session);
            String command =
                    toolbox.begin(session, "timeout %d sh -c %s".formatted(LIFE_SECONDS, DaytonaBox.quote(relay)));
            var wait = new Wait(READY_PATIENCE);
            while (!reply.isDone()) {
                if (isReady(toolbox, session, command)) {
                    send(toolbox, session, command, line, reply);
                    break;
                }
                wait.pauseOrGiveUp("start a session's command");
            }
            return reply.get();
        } finally {
            boolean waiting = !reply.isDone();
            reply.close();
            Thread.startVirtualThread(() -> tidy(toolbox, session, waiting ? fifo : null));
        }
    }

    /** @param fifo at which the script may still be waiting. It then reads no line, and fails */
    private static void tidy(Toolbox toolbox, String session, @Nullable String fifo) {
        try {
            if (fifo != null) {
                toolbox.execute("sh -c 'exec 3<>%1$s; rm -f %1$s'".formatted(fifo), READY_PATIENCE);
            }
            toolbox.deleteSession(session);
        } catch (IOException _) {
            // What stays is an idle shell, which holds no secret and ends with the sandbox.
        }
    }

    private static boolean isReady(Toolbox toolbox, String session, String command) throws IOException {
        try {
            return toolbox.log(session, command).contains(READY);
        } catch (DaytonaException e) {
            // The log is a file that the command has yet to make.
            if (e.status() == 404) {
                return false;
            }
            throw e;
        }
    }

    private static void send(Toolbox toolbox, String session, String command, String line, Pending<?> reply)
            throws IOException {
        try {
            toolbox.input(session, command, line);
        } catch (DaytonaException e) {
            // Perhaps only the answer was lost. The script's end is then the receipt.
            var wait = new Wait(Duration.ofSeconds(2));
            while (!reply.isDone()) {
                if (!wait.pause(Duration.ZERO)) {
                    throw e;
                }
            }
        }
    }
}
