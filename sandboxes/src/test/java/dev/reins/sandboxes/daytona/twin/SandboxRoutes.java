package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The control plane's calls under /sandbox. */
final class SandboxRoutes {
    private final World world;
    private final Fleet fleet;

    SandboxRoutes(World world, Fleet fleet) {
        this.world = world;
        this.fleet = fleet;
    }

    void addTo(Routes<Exchange> routes) {
        routes.add("POST /sandbox", this::create);
        routes.add("GET /sandbox", this::list);
        routes.add("GET /sandbox/*", changing((_, _) -> {}));
        routes.add("DELETE /sandbox/*", changing((_, machine) -> machine.destroy()));
        routes.add("POST /sandbox/*/start", changing((_, machine) -> fleet.start(machine)));
        routes.add("POST /sandbox/*/stop", changing((_, machine) -> machine.stop()));
        routes.add("POST /sandbox/*/archive", changing((_, machine) -> machine.archive()));
        routes.add(
                "POST /sandbox/*/snapshot",
                changing((exchange, machine) ->
                        fleet.snapshot(machine, exchange.json().getString("name", ""))));
        routes.add("POST /sandbox/*/fork", refusing(422, "Forking is not supported for this sandbox"));
        routes.add("POST /sandbox/*/recover", refusing(400, "Sandbox is not in a recoverable state"));
        routes.add("POST /sandbox/*/autostop/*", interval("autoStopInterval"));
        routes.add("POST /sandbox/*/autoarchive/*", interval("autoArchiveInterval"));
        routes.add("POST /sandbox/*/autodelete/*", interval("autoDeleteInterval"));
        routes.add(
                "POST /sandbox/*/ttl/*",
                changing((exchange, machine) -> machine.limitLife(Integer.parseInt(exchange.segment(2)))));
        routes.add("POST /sandbox/*/network-settings", changing(this::network));
        routes.add("PUT /sandbox/*/labels", exchange -> {
            machine(exchange).set("labels", exchange.json().getJsonObject("labels", new JsonObject()));
            exchange.ok(exchange.json());
        });
        routes.add("POST /sandbox/*/last-activity", exchange -> {
            Machine machine = machine(exchange);
            Refusal.unless(machine.id.equals(exchange.segment(1)), 404, "Sandbox not found");
            machine.touch();
            exchange.empty(201);
        });
        routes.add(
                "GET /sandbox/*/toolbox-proxy-url",
                exchange -> exchange.ok(
                        JsonObject.of("url", machine(exchange).json().getString("toolboxProxyUrl"))));
    }

    private Machine machine(Exchange exchange) {
        return fleet.find(exchange.segment(1));
    }

    private Routes.Simple changing(BiConsumer<Exchange, Machine> change) {
        return exchange -> {
            Machine machine = machine(exchange);
            change.accept(exchange, machine);
            exchange.ok(machine.json());
        };
    }

    private Routes.Simple refusing(int status, String message) {
        return changing((_, _) -> {
            throw new Refusal(status, message);
        });
    }

    private Routes.Simple interval(String field) {
        return changing((exchange, machine) ->
                machine.set(field, Fleet.interval(field, Integer.parseInt(exchange.segment(2)))));
    }

    /** Waits a little, to report an early failure, and otherwise answers with the state from before the wait. */
    private void create(Exchange exchange) {
        boolean doomed = !world.faults.startFailures.isEmpty();
        Machine machine = fleet.create(exchange.json());
        JsonObject stale = machine.json();
        if (world.await(
                doomed ? Duration.ofSeconds(1) : World.STEP,
                () -> machine.state().equals("error"))) {
            throw new Refusal(400, "Sandbox failed to start: " + machine.json().getString("errorReason"));
        }
        exchange.ok(stale);
    }

    private void network(Exchange exchange, Machine machine) {
        Refusal.unless(
                world.settings.tierOnePorts.isEmpty(),
                400,
                "Network access is restricted and cannot be overridden at the sandbox level");
        JsonObject wanted = exchange.json();
        if (!wanted.getBoolean("networkBlockAll", true)) {
            wanted.put("networkAllowList", "").put("domainAllowList", "");
        }
        Refusal.unless(
                Egress.of(machine.json().mergeIn(wanted), world.settings).equals(machine.container.egress()),
                501,
                "The double cannot change what an existing sandbox reaches");
        Egress.FIELDS.stream().filter(wanted::containsKey).forEach(field -> machine.set(field, wanted.getValue(field)));
    }

    /** Newest first. The cursor is the position in the order of creation at which the next page begins. */
    private void list(Exchange exchange) {
        int size = Math.min(exchange.limit(), world.settings.pageSize);
        List<Machine> all = fleet.all();
        List<JsonObject> items = new ArrayList<>();
        String next = null;
        for (int at = Math.min(position(exchange.query("cursor", "")), all.size() - 1); at >= 0 && next == null; at--) {
            Optional<JsonObject> seen = all.get(at)
                    .listing
                    .seen(world.now(), world.settings.listLag)
                    .filter(sandbox -> matches(sandbox, exchange));
            if (seen.isPresent() && items.size() == size) {
                next = Base64.getEncoder().encodeToString(("at:" + at).getBytes(UTF_8));
            } else {
                seen.ifPresent(items::add);
            }
        }
        exchange.ok(JsonObject.of("items", items).put("nextCursor", next));
    }

    private static int position(String cursor) {
        try {
            return cursor.isEmpty()
                    ? Integer.MAX_VALUE
                    : Integer.parseInt(new String(Base64.getDecoder().decode(cursor), UTF_8).replace("at:", ""));
        } catch (IllegalArgumentException _) {
            throw new Refusal(400, "Invalid cursor");
        }
    }

    private static boolean matches(JsonObject sandbox, Exchange exchange) {
        List<String> states = exchange.queries("states");
        JsonObject labels = sandbox.getJsonObject("labels");
        return sandbox.getString("name").startsWith(exchange.query("name", ""))
                && sandbox.getString("id").startsWith(exchange.query("id", ""))
                && (states.isEmpty() || states.contains(sandbox.getString("state")))
                && new JsonObject(exchange.query("labels", "{}"))
                        .stream().allMatch(label -> Objects.equals(label.getValue(), labels.getValue(label.getKey())));
    }
}
