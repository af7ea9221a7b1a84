package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.Optional;

/** The proxy in front of the daemons: who may call, whether it is activity, and whether there is anyone to answer. */
final class Toolbox {
    static final String VERSION = "0.190.0";

    private final Fleet fleet;
    private final Routes<Daemon> routes = new Routes<>();

    Toolbox(World world, Fleet fleet) {
        this.fleet = fleet;
        routes.add("GET /version", exchange -> exchange.ok(JsonObject.of("version", VERSION)));
        routes.add("GET /work-dir", (exchange, daemon) -> exchange.ok(JsonObject.of("dir", daemon.workDirectory)));
        routes.add("GET /user-home-dir", (exchange, daemon) -> exchange.ok(JsonObject.of("dir", daemon.home)));
        routes.add("POST /process/execute", new Execute(world)::serve);
        new SessionRoutes(world).addTo(routes);
        new FileRoutes(world).addTo(routes);
    }

    void serve(Exchange exchange) throws IOException {
        Optional<Machine> found = fleet.living().stream()
                .filter(machine -> machine.id.equals(exchange.sandboxId()))
                .findFirst();
        if (found.filter(machine -> machine.token().equals(exchange.header("X-Daytona-Preview-Token")))
                .isEmpty()) {
            exchange.requireKey();
        }
        Machine machine =
                found.orElseThrow(() -> new Refusal(404, "not found: sandbox " + exchange.sandboxId() + " not found"));
        Daemon daemon = machine.daemon();
        Runnable leave = exchange.header("X-Daytona-Skip-Last-Activity-Update").equals("true")
                ? () -> {}
                : machine.visit(exchange::isOpen);
        try {
            routes.serve(exchange, daemon);
        } finally {
            leave.run();
        }
    }
}
