package dev.reins.sandboxes.daytona;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.remote.Box;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A started Daytona sandbox. Scripts run as the image's user. */
final class DaytonaBox implements Box {
    /** Enough for a rate limit's window. Longer outages are the caller's to sit out. */
    private static final Duration RETRY_PATIENCE = Duration.ofSeconds(70);

    private static final Duration LOOK_PATIENCE = Duration.ofSeconds(5);

    private final DaytonaClient client;
    private final Toolbox toolbox;
    private final String id;

    DaytonaBox(DaytonaClient client, SandboxInfo sandbox) throws IOException {
        this.client = client.withPatience(LOOK_PATIENCE);
        this.toolbox = client.toolbox(sandbox);
        this.id = sandbox.id();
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

    /** A stopped or deleted sandbox shows as 502, 400 or 404, so only the control plane can tell what an error means. */
    private <T> T call(Wait.Attempt<T> attempt) throws IOException {
        return Wait.retrying(RETRY_PATIENCE, () -> {
            try {
                return attempt.make();
            } catch (DaytonaException e) {
                Optional<String> fate = e.status() == 429 ? Optional.empty() : fate();
                throw fate.<IOException>map(Gone::new).orElse(e);
            }
        });
    }

    /** Empty if the sandbox runs, or if nobody can tell. */
    private Optional<String> fate() throws IOException {
        SandboxInfo sandbox;
        try {
            sandbox = client.sandbox(id).orElse(null);
        } catch (DaytonaException unknown) {
            return Optional.empty();
        }
        if (sandbox == null || sandbox.isDoomed()) {
            return Optional.of("the Daytona sandbox was deleted");
        } else if (sandbox.hasFailed()) {
            return Optional.of("the Daytona sandbox failed (%s)".formatted(sandbox.errorReason()));
        } else if (sandbox.isAtRest() || sandbox.state().equals("stopping")) {
            return Optional.of("the Daytona sandbox is " + sandbox.state());
        }
        return Optional.empty();
    }
}
