package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** One long-lived shell that sources its commands in turn. */
final class Session {
    /** Signals the shell's group and what descends from the shell. An orphan in another group is missed. */
    private static final String SIGNAL_TREE = """
            below() { for child in $(cat /proc/$1/task/*/children 2>/dev/null); do echo $child; below $child; done; }
            kill -$2 $(below $1) -$1 2>/dev/null
            """;

    private static final Duration GRACE = Duration.ofSeconds(5);

    private final World world;
    private final Daemon daemon;
    private final String id;
    private final String directory;
    private final Guest shell;
    /** Hashed, because the real order is arbitrary. */
    private final Map<String, Command> commands = new ConcurrentHashMap<>();

    private final BlockingQueue<Runnable> feed = new LinkedBlockingQueue<>();
    private volatile boolean forgotten;

    Session(World world, Daemon daemon, String id) throws IOException {
        this.world = world;
        this.daemon = daemon;
        this.id = id;
        directory = daemon.home + "/.daytona/sessions/" + id;
        shell = daemon.spawn(
                daemon.workDirectory, List.of(), List.of("/bin/sh", "-c", "exec \"$0\" >/dev/null 2>&1", daemon.shell));
        world.background(() -> {
            while (!forgotten) {
                World.io(feed::take).run();
            }
        });
    }

    Command run(String text, boolean async, boolean echo) throws IOException {
        var command = new Command(text, echo);
        Daemon.Output stored = daemon.feed(
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                "mkdir -p \"$1\" && : >\"$1/output.log\" && cat >\"$1/cmd.sh\"",
                command.home);
        Refusal.unless(stored.status() == 0, 400, "failed to create log directory: " + stored.text());
        commands.put(command.id, command);
        feed.add(() -> {
            if (async) {
                // So that input sent without waiting for the command is too early nearly always, not just now and then.
                world.pause(World.STEP);
            }
            shell.offer(wrapper(command.home, async));
        });
        return command;
    }

    Command command(String commandId) {
        Refusal.unless(commands.containsKey(commandId), 404, "command not found");
        return commands.get(commandId);
    }

    JsonObject json() {
        return JsonObject.of(
                "sessionId",
                id,
                "commands",
                commands.values().stream().map(Command::json).toList());
    }

    void delete() {
        daemon.shell(SIGNAL_TREE, shell.pid, "TERM");
        Path children = daemon.onHost("/proc/%1$s/task/%1$s/children".formatted(shell.pid));
        if (!world.await(GRACE, () -> read(children, 0).length == 0)) {
            daemon.shell(SIGNAL_TREE, shell.pid, "KILL");
        }
        forget();
        daemon.shell("rm -rf \"$1\"", directory);
    }

    void forget() {
        forgotten = true;
        feed.add(() -> {});
        shell.close();
    }

    /** The shell's own `read` labels the lines, and so mangles them as the real daemon's does. */
    private static String wrapper(String home, boolean async) {
        return """
            {
              _d='%s'
              mkfifo "$_d/stdout.pipe" "$_d/stderr.pipe" "$_d/input.pipe"
              _label() { while IFS= read -r _line || [ -n "$_line" ]; do printf "$1%%s\\n" "$_line"; done; }
              _label '\\001\\001\\001' <"$_d/stdout.pipe" >>"$_d/output.log" & _out=$!
              _label '\\002\\002\\002' <"$_d/stderr.pipe" >>"$_d/output.log" & _err=$!
              %s >"$_d/input.pipe" & _in=$!
              { . "$_d/cmd.sh"; } <"$_d/input.pipe" >"$_d/stdout.pipe" 2>"$_d/stderr.pipe"
              _status=$?
              kill $_in 2>/dev/null || :
              wait $_out $_err
              rm -f "$_d/stdout.pipe" "$_d/stderr.pipe" "$_d/input.pipe"
              echo $_status >"$_d/exit_code"
            }
            """.formatted(home.replace("'", "'\\''"), async ? "sleep 2147483647" : ":");
    }

    /** Nothing, if the file is not there. */
    private static byte[] read(Path file, long offset) {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(offset);
            return in.readAllBytes();
        } catch (IOException _) {
            return new byte[0];
        }
    }

    final class Command {
        final String id = UUID.randomUUID().toString();

        private final String home = directory + "/" + id;
        private final String text;
        private final boolean echo;
        private volatile Optional<Integer> observedExit = Optional.empty();

        private Command(String text, boolean echo) {
            this.text = text;
            this.echo = echo;
        }

        Optional<Integer> exitCode() {
            String written = new String(read(file("exit_code"), 0), UTF_8);
            if (written.endsWith("\n")) {
                observedExit = Optional.of(Integer.parseInt(written.strip()));
            }
            return observedExit;
        }

        boolean isForgotten() {
            return forgotten;
        }

        byte[] log(long offset) {
            return read(file("output.log"), offset);
        }

        JsonObject json() {
            var json = JsonObject.of("id", id, "command", text);
            exitCode().ifPresent(code -> json.put("exitCode", code));
            return json;
        }

        void input(String data) throws IOException {
            Refusal.unless(observedExit.isEmpty(), 410, "command has already completed");
            String line = data.endsWith("\n") ? data : data + "\n";
            // Opened for reading too, so that it cannot wait for a reader that has gone.
            try (var pipe = FileChannel.open(file("input.pipe"), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                if (echo) {
                    Files.writeString(file("output.log"), "\1\1\1" + line, StandardOpenOption.APPEND);
                }
                pipe.write(UTF_8.encode(line));
            } catch (java.nio.file.NoSuchFileException _) {
                throw new Refusal(500, "failed to open input pipe: no such file or directory");
            }
        }

        private Path file(String name) {
            return daemon.onHost(home + "/" + name);
        }
    }
}
