package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** The toolbox's calls under /process/session. */
final class SessionRoutes {
    private final World world;

    SessionRoutes(World world) {
        this.world = world;
    }

    void addTo(Routes<Daemon> routes) {
        routes.add("POST /process/session", this::create);
        routes.add(
                "GET /process/session",
                (exchange, daemon) -> exchange.ok(
                        daemon.sessions.values().stream().map(Session::json).toList()));
        routes.add(
                "GET /process/session/*",
                (exchange, daemon) -> exchange.ok(session(exchange, daemon, 404).json()));
        routes.add("DELETE /process/session/*", (exchange, daemon) -> {
            session(exchange, daemon, 404).delete();
            daemon.sessions.remove(exchange.segment(1));
            exchange.empty(204);
        });
        routes.add("POST /process/session/*/exec", this::exec);
        routes.add(
                "GET /process/session/*/command/*",
                (exchange, daemon) -> exchange.ok(command(exchange, daemon).json()));
        routes.add(
                "GET /process/session/*/command/*/logs",
                (exchange, daemon) -> new Logs(world, exchange, command(exchange, daemon)).serve());
        routes.add("POST /process/session/*/command/*/input", (exchange, daemon) -> {
            command(exchange, daemon).input(exchange.json().getString("data", ""));
            exchange.empty(204);
        });
    }

    private synchronized void create(Exchange exchange, Daemon daemon) throws IOException {
        String id = exchange.json().getString("sessionId", "");
        Refusal.unless(!id.isEmpty() && !id.equals("entrypoint"), 400, "invalid session id");
        Refusal.unless(!daemon.sessions.containsKey(id), 409, "session already exists");
        daemon.sessions.put(id, new Session(world, daemon, id));
        exchange.empty(201);
    }

    private void exec(Exchange exchange, Daemon daemon) throws IOException {
        JsonObject request = exchange.json();
        String text = request.getString("command", "");
        Refusal.unless(!text.isBlank(), 400, "command cannot be empty");
        boolean async = request.getBoolean("runAsync", false) || request.getBoolean("async", false);
        Session.Command command =
                session(exchange, daemon, 500).run(text, async, !request.getBoolean("suppressInputEcho", false));
        var reply = JsonObject.of("cmdId", command.id);
        if (async) {
            exchange.send(202, reply);
            return;
        }
        world.await(
                Duration.ofDays(1),
                () -> command.exitCode().isPresent() || command.isForgotten() || exchange.isClosed());
        int code = command.exitCode()
                .orElseThrow(() -> daemon.isClosed() ? new Refusal(502, "") : new Refusal(500, "session cancelled"));
        exchange.ok(reply.put("exitCode", code).mergeIn(new Logs(world, exchange, command).json()));
    }

    private static Session session(Exchange exchange, Daemon daemon, int otherwise) {
        return Optional.ofNullable(daemon.sessions.get(exchange.segment(1)))
                .orElseThrow(() -> new Refusal(otherwise, "session not found"));
    }

    private static Session.Command command(Exchange exchange, Daemon daemon) {
        return session(exchange, daemon, 404).command(exchange.segment(2));
    }
}
