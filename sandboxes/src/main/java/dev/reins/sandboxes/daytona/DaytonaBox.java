package dev.reins.sandboxes.daytona;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.remote.Box;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A started Daytona sandbox. Scripts run as the image's user. */
final class DaytonaBox implements Box {

    private static final Duration LOOK_PATIENCE = Duration.ofSeconds(5);

    private final DaytonaClient client;
    private final Toolbox toolbox;
    private final String id;
    private final Duration patience;
    /** Once the daemon has been waited for in vain, no later call waits again. */
    private volatile boolean silent;

    DaytonaBox(DaytonaClient client, SandboxInfo sandbox) throws IOException {
        this.client = client.withPatience(LOOK_PATIENCE);
        this.toolbox = client.toolbox(sandbox);
        this.id = sandbox.id();
        this.patience = client.patience();
    }

    static String quote(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }

    /** The image's shell may be zsh, and its stdin is the command's own text. */
    private static String command(String script) {
        return "sh -c %s </dev/null".formatted(quote(script));
    }

    @Override
    public Reply run(String script, Duration deadline) throws IOException {
        return call(() -> toolbox.execute(command(script), deadline));
    }

    @Override
    public Reply runWithSecret(String script, String line, Duration deadline) throws IOException {
        return call(() -> SecretRelay.run(toolbox, script, line, deadline));
    }

    @Override
    public boolean streams() {
        return false;
    }

    @Override
    public InputStream open(String script, Duration deadline) {
        var reply = new Pending<>(() -> call(() -> toolbox.execute(command(script) + " 2>/dev/null", deadline)));
        return new InputStream() {
            private @Nullable InputStream output;

            private InputStream output() throws IOException {
                if (output == null) {
                    output = new ByteArrayInputStream(reply.get().output().getBytes(UTF_8));
                }
                return output;
            }

            @Override
            public int read() throws IOException {
                return output().read();
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return output().read(into, offset, length);
            }

            @Override
            public void close() {
                reply.close();
            }
        };
    }

    @Override
    public void upload(Path file, String path, Duration deadline) throws IOException {
        call(() -> {
            toolbox.upload(file, path, deadline);
            return path;
        });
    }

    @Override
    public InputStream download(String path, Duration deadline) throws IOException {
        return call(() -> toolbox.download(path, deadline));
    }

    private <T> T call(Wait.Attempt<T> attempt) throws IOException {
        try {
            return Wait.retrying(silent ? Duration.ZERO : patience, () -> unlessGone(attempt));
        } catch (DaytonaException e) {
            if (!e.isPassing() && e.status() != 401) {
                throw e;
            }
            silent = true;
            // Daytona goes on calling such a sandbox started.
            if (e.status() == 502 && checkRuns()) {
                throw new Gone(
                        "its Daytona daemon has not answered for %d s, as happens when memory runs out, so a larger snapshot may help"
                                .formatted(patience.toSeconds()));
            }
            throw Refusals.explain(e);
        }
    }

    /** A stopped or deleted sandbox shows as 502, 400 or 404, so only the control plane can tell what an error means. */
    private <T> T unlessGone(Wait.Attempt<T> attempt) throws IOException {
        try {
            return attempt.make();
        } catch (DaytonaException e) {
            if (e.status() != 429) {
                checkRuns();
            }
            throw e;
        }
    }

    /** False if nobody can tell, or if it is in a passing state. */
    private boolean checkRuns() throws IOException {
        SandboxInfo sandbox;
        try {
            sandbox = client.sandbox(id).orElse(null);
        } catch (DaytonaException unknown) {
            return false;
        }
        if (sandbox == null || sandbox.isDoomed()) {
            throw new Gone("it was deleted in Daytona");
        } else if (sandbox.hasFailed()) {
            throw new Gone("it failed in Daytona: " + sandbox.errorReason());
        } else if (sandbox.isAtRest() || sandbox.state().equals("stopping")) {
            throw new Gone(
                    "it was stopped in Daytona, by hand or after providers.daytona.autoStopMinutes with no launcher");
        }
        return sandbox.isRunning();
    }
}
