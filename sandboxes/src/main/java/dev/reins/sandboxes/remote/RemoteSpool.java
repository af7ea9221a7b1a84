package dev.reins.sandboxes.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Spool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Follows a spool through follow.sh. A thread of its own holds one call open at a time, so neither a short patience
 * nor a wake-up costs a call. It stops reading while the caller is behind.
 */
final class RemoteSpool implements Spool {
    /** How long one reader waits for output: also how long it can outlive its follower. */
    private static final Duration READER_LIFE = Duration.ofSeconds(25);

    private static final Duration CALL_DEADLINE = READER_LIFE.plusSeconds(30);

    /** In base64, this is under the most that a box's script may print. */
    private static final int BYTES_PER_POLL = 640 * 1024;

    private static final int MAX_LINE_BYTES = 2 * MAX_OUTPUT_BYTES;

    private final Shell shell;
    private final Script script;
    private final Reading reading;
    private final Handover handover = new Handover();
    private final Retries retries = new Retries();
    private final Thread pump = Thread.ofVirtual().name("spool").unstarted(this::pump);
    private volatile @Nullable InputStream call;

    private RemoteSpool(Shell shell, Script script, Reading reading) {
        this.shell = shell;
        this.script = script.with("streams", shell.box().streams())
                .with("piece", MAX_OUTPUT_BYTES)
                .with("budget", BYTES_PER_POLL);
        this.reading = reading;
    }

    static Spool open(Shell shell, Script script, Reading reading) {
        var spool = new RemoteSpool(shell, script, reading);
        spool.pump.start();
        return spool;
    }

    @Override
    public Spool.Event next(Duration patience) throws IOException, InterruptedException {
        return handover.take(patience);
    }

    @Override
    public void wake() {
        handover.wake();
    }

    @Override
    public void close() {
        handover.close();
        pump.interrupt();
        InputStream open = call;
        if (open != null) {
            try {
                open.close();
            } catch (IOException _) {
                // Its reader ends by itself.
            }
        }
    }

    private void pump() {
        try {
            while (!handover.isOver()) {
                try {
                    readOneCall();
                } catch (IOException e) {
                    handover.fallBehind();
                    if (!retries.pauseAfter(e)) {
                        throw e;
                    }
                }
            }
        } catch (Box.Gone e) {
            handover.end(new Lost("It is gone: %s.".formatted(e.getMessage())));
        } catch (SandboxRefusal e) {
            handover.fail(e);
        } catch (IOException e) {
            handover.end(new Lost("It has stopped answering (%s).".formatted(e.getMessage())));
        } catch (RuntimeException | InterruptedException e) {
            handover.fail(new IOException("Cannot read the job's output: " + e.getMessage(), e));
        }
    }

    private void readOneCall() throws IOException, InterruptedException {
        // A poll that waited could not tell meanwhile that there is nothing to read.
        boolean waits = shell.box().streams() || handover.isDrained();
        String text = reading.resume(script)
                .with("seconds", waits ? READER_LIFE.toSeconds() : 0)
                .text(shell.rise());
        try (InputStream output = shell.box().open(text, CALL_DEADLINE)) {
            call = output;
            var line = new ByteArrayOutputStream();
            byte[] buffer = new byte[64 * 1024];
            for (int count; !handover.isOver() && (count = output.read(buffer)) >= 0; ) {
                int start = 0;
                for (int at = 0; at < count; at++) {
                    if (buffer[at] == '\n') {
                        line.write(buffer, start, at - start);
                        start = at + 1;
                        if (isLast(line.toString(ISO_8859_1))) {
                            return;
                        }
                        line.reset();
                    }
                }
                line.write(buffer, start, count - start);
                if (line.size() > MAX_LINE_BYTES) {
                    throw new IOException("Its reader printed an overlong line.");
                }
            }
        }
        if (!handover.isOver()) {
            throw new IOException("Its reader was cut off: it may be out of memory, processes or disk.");
        }
    }

    /** Hands on a line's events, and tells whether the call has nothing more. */
    private boolean isLast(String line) throws IOException, InterruptedException {
        for (Spool.Event event : reading.read(line)) {
            handover.put(event);
            if (!(event instanceof Quiet)) {
                retries.succeeded();
            }
        }
        if (line.equals("@status 0")) {
            retries.succeeded();
            return true;
        }
        return handover.isOver();
    }
}
