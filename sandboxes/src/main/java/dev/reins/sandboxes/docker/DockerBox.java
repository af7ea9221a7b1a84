package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.BulkInput;
import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A container, reached by exec as root. Each script's status comes on stderr, which carries nothing else: that saves
 * a call, and its absence shows that the script was cut off.
 */
record DockerBox(Engine engine, String id) implements Box {
    private static final int MAX_REPLY_BYTES = 1 << 20;
    private static final String RUN = "/bin/sh -c \"$1\" 2>&1; echo \"$?\" >&2";
    /** An engine lets an exec run on when its connection closes, but it does close its stdin. */
    private static final String STREAM = """
            exec 3<&0 4>&2 </dev/null 2>/dev/null
            { read -r _ <&3; kill -s KILL -- "-$$"; } >/dev/null 4>&- &
            /bin/sh -c "$1" sh "$2" 3<&- 4>&-
            echo "$?" >&4
            kill -s KILL -- "-$$"
            """;

    @Override
    public Reply run(String script, Duration deadline) throws IOException {
        try (var exec = new Exec(start(false, deadline, RUN, script))) {
            return exec.reply();
        }
    }

    @Override
    public Reply runWithSecret(String script, String line, Duration deadline) throws IOException {
        try (var exec = new Exec(start(true, deadline, RUN, script))) {
            exec.attachment.offer((line + "\n").getBytes(UTF_8));
            return exec.reply();
        }
    }

    @Override
    public boolean streams() {
        return true;
    }

    @Override
    public InputStream open(String script, Duration deadline) throws IOException {
        return new Exec(start(true, deadline, STREAM, script, ""));
    }

    @Override
    public void upload(Path file, String path, Duration deadline) throws IOException {
        int slash = path.lastIndexOf('/');
        Engine.Answer answer;
        try {
            answer = engine.putFile(
                    "/containers/%s/archive?path=%s".formatted(id, Engine.encode(path.substring(0, slash + 1))),
                    file,
                    new TarEntry(path.substring(slash + 1), Files.size(file)),
                    deadline);
        } catch (IOException e) {
            throw goneOr(e);
        }
        if (!answer.isOk()) {
            throw goneOr(answer.failure("copy a file to " + path));
        }
    }

    @Override
    public InputStream download(String path, Duration deadline) throws IOException {
        return new Exec(
                start(true, deadline, STREAM, "exec cat -- \"$1\"", path), path + " cannot be read in the container.");
    }

    /** Starts a script whose stdin and stdout are the caller's. It must end when its stdin does. */
    Attachment converse(String script, Duration deadline) throws IOException {
        return start(true, deadline, script);
    }

    private Attachment start(boolean stdin, Duration deadline, String wrapper, String... arguments) throws IOException {
        try {
            JsonNode exec = engine.post(
                            "/containers/" + id + "/exec",
                            Map.of(
                                    "Cmd",
                                    Stream.concat(Stream.of("/bin/sh", "-c", wrapper, "sh"), Stream.of(arguments))
                                            .toList(),
                                    "AttachStdin",
                                    stdin,
                                    "AttachStdout",
                                    true,
                                    "AttachStderr",
                                    true))
                    .json("run a command");
            return engine.attach(exec.path("Id").asText(), deadline);
        } catch (IOException e) {
            throw goneOr(e);
        }
    }

    /** Engines differ in how they refuse a call on a container that has ended, so its state is asked for. */
    private IOException goneOr(IOException failure) {
        if (Thread.currentThread().isInterrupted()) {
            return failure;
        }
        // Not a refusal, which would be final: an engine may be restarted under its containers.
        IOException passing = new IOException(failure.getMessage(), failure);
        Optional<JsonNode> container;
        try {
            container = engine.get("/containers/" + id + "/json").found("describe a container");
        } catch (IOException _) {
            return passing;
        }
        if (container.isEmpty()) {
            return new Gone("its container was removed");
        }
        if (new Containers.Container(container.get()).running()) {
            return passing;
        }
        return new Gone(
                container.get().at("/State/OOMKilled").asBoolean()
                        ? "its container stopped, out of memory (see providers.docker.memoryMiB)"
                        : "its container was stopped");
    }

    /** A script's output, which only ends if the script did. */
    private final class Exec extends BulkInput {
        final Attachment attachment;

        private final @Nullable String ifItFails;

        Exec(Attachment attachment) {
            this(attachment, null);
        }

        Exec(Attachment attachment, @Nullable String ifItFails) {
            this.attachment = attachment;
            this.ifItFails = ifItFails;
        }

        Reply reply() throws IOException {
            String output = new String(readNBytes(MAX_REPLY_BYTES), UTF_8);
            transferTo(OutputStream.nullOutputStream());
            return new Reply(status(), output);
        }

        private int status() throws IOException {
            String said = attachment.stderr().strip();
            // The shell may have named a signal first.
            String last = said.substring(said.lastIndexOf('\n') + 1);
            if (!last.matches("\\d{1,3}")) {
                throw goneOr(new IOException(
                        ("A command in the container was cut off. It may be at its limit of memory or processes. "
                                        + said)
                                .strip()));
            }
            return Integer.parseInt(last);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count;
            try {
                count = length == 0 ? 0 : attachment.read(into, offset, length);
            } catch (IOException e) {
                throw attachment.isOpen() ? goneOr(e) : e;
            }
            if (count < 0 && status() != 0 && ifItFails != null) {
                throw goneOr(new IOException(ifItFails));
            }
            return count;
        }

        @Override
        public void close() {
            attachment.close();
        }
    }
}
