package dev.reins.sandboxes.daytona.twin;

import dev.reins.sandboxes.fixture.Podman;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;

/**
 * Daytona's two APIs on loopback, over real containers. docs/daytona-double.md says what it reproduces. A double is
 * cheap and is one organisation, so a test that injects faults or moves the clock should have its own.
 */
public final class DaytonaDouble implements AutoCloseable {
    public static final String API_KEY = "dtn_double";

    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final World world;
    private final Registry registry;
    private final SnapshotStore snapshots;
    private final VolumeStore volumes;
    private final Fleet fleet;
    private final Previews previews;
    private final Plane control;
    private final Plane toolbox;
    private final Thread atExit = new Thread(this::release);

    private DaytonaDouble(Podman podman, InstantSource clock) {
        world = new World(podman, clock);
        registry = new Registry(vertx, podman);
        snapshots = new SnapshotStore(world, registry);
        volumes = new VolumeStore(world);
        fleet = new Fleet(world, snapshots, volumes);
        previews = new Previews(world, fleet);
        toolbox = new Plane(vertx, world, Plane.Kind.TOOLBOX, new Toolbox(world, fleet)::serve);
        world.toolboxUrl = toolbox.origin() + "/toolbox";
        var routes = new Routes<Exchange>();
        new SandboxRoutes(world, fleet).addTo(routes);
        snapshots.addTo(routes);
        registry.addTo(routes);
        volumes.addTo(routes, fleet::mounts);
        previews.addTo(routes);
        control = new Plane(vertx, world, Plane.Kind.CONTROL, exchange -> {
            exchange.requireKey();
            routes.serve(exchange, exchange);
        });
        world.background(() -> {
            while (true) {
                world.pause(Duration.ofMillis(100));
                sweep();
            }
        });
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    public static DaytonaDouble start() {
        return start(Podman.shared(), InstantSource.system());
    }

    /** The clock decides timestamps, idle times, expiries and the list's lag, but not timeouts or transitions. */
    public static DaytonaDouble start(Podman podman, InstantSource clock) {
        return new DaytonaDouble(podman, clock);
    }

    /** Prints the addresses as one line of JSON, and serves until stdin ends or the process is told to end. */
    public static void main(String[] arguments) throws IOException {
        try (var daytona = start()) {
            System.out.println(JsonObject.of(
                    "apiUrl",
                    daytona.apiUrl(),
                    "apiKey",
                    API_KEY,
                    "callsUrl",
                    daytona.control.origin() + Plane.CALLS,
                    "dockerHost",
                    Podman.shared().host(),
                    "image",
                    Podman.STOCK_IMAGE));
            System.in.transferTo(OutputStream.nullOutputStream());
        }
        System.exit(0);
    }

    /** As in DAYTONA_API_URL. */
    public String apiUrl() {
        return control.origin() + "/api";
    }

    public Faults faults() {
        return world.faults;
    }

    public Settings settings() {
        return world.settings;
    }

    /** Every request so far, in order of arrival, refused ones too. */
    public List<Call> calls() {
        return List.copyOf(world.calls);
    }

    /** The calls whose whole {@link Call#line} matches a regular expression. */
    public List<Call> calls(String pattern) {
        return calls().stream().filter(call -> call.line().matches(pattern)).toList();
    }

    /** Moves the clock on, and begins whatever is then due. */
    public void advance(Duration time) {
        world.advance(time);
        sweep();
    }

    /** An active snapshot of the organisation, of an image that the engine has. */
    public void registerSnapshot(String name, String image) {
        snapshots.register(name, image);
    }

    /** Rewrites a snapshot's record, even to what Daytona should never say, such as another's name. */
    public void changeSnapshot(String idOrName, Consumer<JsonObject> change) {
        snapshots.change(idOrName, change);
    }

    /** A repository in the double's registry that needs no login. */
    public String openRepository() {
        return registry.host() + "/open/images";
    }

    /** The truth, without the list's lag: every sandbox that is not yet destroyed. */
    public List<JsonObject> sandboxes() {
        return fleet.living().stream().map(Machine::json).toList();
    }

    /** The organisation's own snapshots. */
    public List<JsonObject> snapshots() {
        return snapshots.own();
    }

    /** Where a volume's stored files lie on this host, for a test to read or damage. */
    public Path volumeDirectory(String idOrName) {
        return volumes.stored(idOrName);
    }

    /** What a script for sh prints in a started sandbox. It is neither a call nor activity. */
    public String inspect(String idOrName, String script) {
        return fleet.find(idOrName).daemon().shell(script).text();
    }

    /** Begins to stop a sandbox, as someone at the dashboard might. */
    public void stop(String idOrName) {
        fleet.find(idOrName).stop();
    }

    /** Changes a sandbox's labels, as someone at the dashboard might. */
    public void relabel(String idOrName, Consumer<JsonObject> change) {
        Machine machine = fleet.find(idOrName);
        JsonObject labels = machine.json().getJsonObject("labels");
        change.accept(labels);
        machine.set("labels", labels);
    }

    /** The sandbox is gone at once, whatever it was doing. */
    public void vanish(String idOrName) {
        fleet.find(idOrName).vanish();
    }

    /** As when memory runs out: its processes end and the toolbox gives bare 502s, while the state stays `started`. */
    public void killDaemon(String idOrName) {
        fleet.find(idOrName).container.stop();
    }

    private void sweep() {
        fleet.living().forEach(Machine::sweep);
        snapshots.sweep();
    }

    @Override
    public void close() {
        vertx.close().await();
        world.end();
        fleet.living().forEach(Machine::vanish);
        snapshots.removeImages();
        release();
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException _) {
            // The JVM is ending already.
        }
    }

    /** What the engine's own end would leave behind. */
    private void release() {
        previews.close();
        volumes.unmountAll();
        World.delete(world.home);
    }
}
