package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** One sandbox: its record, its states and its idle clock. */
final class Machine {
    private static final Duration DEBOUNCE = Duration.ofSeconds(45);
    private static final Duration REFRESH = Duration.ofSeconds(50);

    private interface Work {
        void run() throws IOException;
    }

    final String id;
    final Container container;
    final Listing listing = new Listing();

    private final World world;
    private final JsonObject fields;
    private final Instant createdAt;
    /** For each proxied request, whether it is still open. */
    private final Set<BooleanSupplier> visitors = ConcurrentHashMap.newKeySet();

    private String image;
    private String state = "unknown";
    private boolean changing;
    private Instant lastActivity;
    private Optional<Instant> expiry = Optional.empty();
    private String token = UUID.randomUUID().toString();

    Machine(World world, JsonObject fields, List<String> binds) {
        this.world = world;
        this.fields = fields;
        id = fields.getString("id");
        container = new Container(world, fields, binds);
        createdAt = world.now();
        lastActivity = createdAt;
        limitLife(fields.getInteger("ttlMinutes", 0));
    }

    synchronized JsonObject json() {
        return fields.copy()
                .put("state", state)
                .put("createdAt", createdAt.toString())
                .put("lastActivityAt", lastActivity.toString());
    }

    synchronized String state() {
        return state;
    }

    synchronized String name() {
        return fields.getString("name");
    }

    synchronized String token() {
        return token;
    }

    synchronized void set(String field, Object value) {
        fields.put(field, value).put("updatedAt", world.now().toString());
        listing.record(world.now(), json());
    }

    synchronized void limitLife(int minutes) {
        expiry = Optional.of(world.now().plus(Duration.ofMinutes(minutes))).filter(_ -> minutes > 0);
        fields.put("autoDestroyAt", expiry.map(Instant::toString).orElse(null));
    }

    /** The daemon, or what the proxy says when there is none. */
    Daemon daemon() {
        return switch (state()) {
            case "started", "snapshotting" -> container.daemon().orElseThrow(() -> new Refusal(502, ""));
            case "stopping", "destroying" -> throw new Refusal(502, "");
            case "archived", "destroyed" -> throw new Refusal(404, "not found: sandbox " + id + " not found");
            default -> throw new Refusal(400, "bad request: no IP address found. Is the Sandbox started?");
        };
    }

    /** @param source gives the image, and may have to build it */
    synchronized void create(boolean built, Supplier<String> source) {
        change("started", built ? "pending_build" : "creating", () -> {
            if (built) {
                pass("building_snapshot");
            }
            image = source.get();
            pass("starting");
            boot();
        });
    }

    synchronized void start() {
        if (state.equals("started")) {
            return;
        }
        if (state.equals("archiving")) {
            changing = false;
        }
        require("Sandbox is not in valid state", "stopped", "archived", "archiving");
        token = UUID.randomUUID().toString();
        change("started", state.equals("stopped") ? "starting" : "restoring", this::boot);
    }

    synchronized void stop() {
        require("Sandbox is not started", "started");
        if (fields.getInteger("autoDeleteInterval") == 0) {
            destroy();
        } else {
            change("stopped", "stopping", container::stop);
        }
    }

    synchronized void archive() {
        require("Sandbox is not stopped", "stopped");
        change("archived", "archiving", () -> {});
    }

    synchronized void snapshot(Runnable commit) {
        require("Sandbox must be started or stopped to create a snapshot", "started", "stopped");
        change(state, "snapshotting", commit::run);
    }

    synchronized void destroy() {
        requireSettled();
        listing.deleted(world.now());
        fields.put("name", "DESTROYED_" + name() + "_" + world.now().toEpochMilli());
        change("destroyed", "destroying", container::remove);
    }

    void vanish() {
        synchronized (this) {
            listing.deleted(world.now());
            state = "destroyed";
        }
        container.remove();
    }

    synchronized void touch() {
        if (world.hasPassed(DEBOUNCE, lastActivity)) {
            lastActivity = world.now();
        }
    }

    /** Counts a proxied request as activity until it is closed or the returned action is run. */
    Runnable visit(BooleanSupplier open) {
        touch();
        visitors.add(open);
        return () -> visitors.remove(open);
    }

    /** Begins whatever the clock has made due. */
    synchronized void sweep() {
        if (changing || state.equals("destroyed")) {
            return;
        }
        if (world.hasPassed(REFRESH, lastActivity) && visitors.stream().anyMatch(BooleanSupplier::getAsBoolean)) {
            touch();
        }
        boolean stopped = state.equals("stopped");
        if (expiry.filter(at -> !world.now().isBefore(at)).isPresent() || (stopped && idleFor("autoDeleteInterval"))) {
            destroy();
        } else if (stopped && idleFor("autoArchiveInterval")) {
            archive();
        } else if (state.equals("started") && idleFor("autoStopInterval")) {
            stop();
        }
    }

    private boolean idleFor(String interval) {
        int minutes = fields.getInteger(interval);
        return minutes > 0 && world.hasPassed(Duration.ofMinutes(minutes), lastActivity);
    }

    private void boot() throws IOException {
        String failure = world.faults.startFailures.poll();
        if (failure != null) {
            throw new IOException(failure);
        }
        container.start(image);
    }

    private void requireSettled() {
        Refusal.unless(!changing, 409, "Sandbox state change in progress");
    }

    private void require(String otherwise, String... states) {
        requireSettled();
        Refusal.unless(List.of(states).contains(state), 400, otherwise);
    }

    private void change(String goal, String first, Work work) {
        changing = true;
        fields.put("desiredState", goal);
        enter(first);
        world.background(() -> {
            try {
                world.linger(first);
                work.run();
                arrive(goal, goal);
            } catch (CancellationException e) {
                throw e;
            } catch (IOException | RuntimeException | AssertionError e) {
                set("errorReason", e.getMessage());
                arrive(goal, state().equals("building_snapshot") ? "build_failed" : "error");
            }
        });
    }

    /** A change that another has overtaken, as a start does an archiving, leaves no mark. */
    private synchronized void arrive(String goal, String reached) {
        if (goal.equals(fields.getString("desiredState"))) {
            changing = false;
            enter(reached);
        }
    }

    private void pass(String passing) {
        enter(passing);
        world.linger(passing);
    }

    private synchronized void enter(String next) {
        if (!state.equals("destroyed")) {
            state = next;
            lastActivity = world.now();
            set("state", next);
        }
    }
}
