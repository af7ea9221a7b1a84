package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** POST /process/execute. */
final class Execute {
    /** How long a background child that holds stdout delays the reply. */
    private static final long DRAIN_SECONDS = 30;

    private final World world;

    Execute(World world) {
        this.world = world;
    }

    void serve(Exchange exchange, Daemon daemon) throws IOException {
        JsonObject request = exchange.json();
        String command = request.getString("command", "");
        Refusal.unless(!command.isBlank(), 400, "command cannot be empty or whitespace-only");
        List<String> variables = new ArrayList<>();
        request.getJsonObject("envs", new JsonObject()).forEach(entry -> {
            Refusal.unless(entry.getKey().matches("[A-Za-z_]\\w*"), 400, "invalid environment variable name");
            variables.add(entry.getKey() + "=" + entry.getValue());
        });
        long timeout = request.getLong("timeout", 0L);
        String directory = request.getString("cwd", daemon.workDirectory);

        try (Guest shell = daemon.spawn(directory, variables, List.of(daemon.shell))) {
            var output = new ByteArrayOutputStream();
            FutureTask<Long> drained = begin(() -> shell.output().transferTo(output));
            FutureTask<Integer> ended = begin(shell::status);
            world.background(() -> {
                shell.offer(command);
                shell.endInput();
            });
            Optional<Integer> status = within(timeout > 0 ? timeout : Long.MAX_VALUE, ended);
            if (status.isEmpty()) {
                daemon.shell("kill -KILL -$1", shell.pid);
                throw new Refusal(408, "command execution timeout");
            }
            within(DRAIN_SECONDS, drained);
            Refusal.unless(!daemon.isClosed(), 502, "");
            exchange.ok(JsonObject.of("exitCode", status.get(), "result", output.toString(UTF_8)));
        }
    }

    private <T> FutureTask<T> begin(Callable<T> work) {
        var task = new FutureTask<>(work);
        world.background(task);
        return task;
    }

    private static <T> Optional<T> within(long seconds, FutureTask<T> task) throws IOException {
        try {
            return Optional.of(task.get(seconds, TimeUnit.SECONDS));
        } catch (TimeoutException _) {
            return Optional.empty();
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException(e);
        }
    }
}
