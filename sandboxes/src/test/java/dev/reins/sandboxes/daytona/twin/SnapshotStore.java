package dev.reins.sandboxes.daytona.twin;

import dev.reins.sandboxes.fixture.Podman;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The snapshots, each an image of the engine, and the calls under /snapshots. */
final class SnapshotStore {
    private static final Duration DISUSE = Duration.ofDays(14);
    private static final Duration BEFORE_ACTIVATION = Duration.ofMinutes(10);

    record Usable(JsonObject fields, String image) {}

    private final World world;
    private final Registry registry;
    /** Newest first. */
    private final List<JsonObject> snapshots = new ArrayList<>();

    private final Map<String, String> imagesById = new ConcurrentHashMap<>();
    private final Queue<String> madeImages = new ConcurrentLinkedQueue<>();

    SnapshotStore(World world, Registry registry) {
        this.world = world;
        this.registry = registry;
        stock("daytona-small", 1, 1, 3);
        stock("daytona-medium", 2, 4, 8);
        stock("daytona-large", 4, 8, 10);
    }

    void addTo(Routes<Exchange> routes) {
        routes.add("POST /snapshots", exchange -> exchange.ok(create(exchange.json())));
        routes.add("GET /snapshots", exchange -> exchange.ok(page(exchange)));
        routes.add("GET /snapshots/*", exchange -> exchange.ok(read(exchange.segment(1))));
        routes.add("POST /snapshots/*/activate", exchange -> exchange.ok(activate(exchange.segment(1))));
        routes.add("POST /snapshots/*/deactivate", exchange -> {
            enter(owned(exchange.segment(1)), "inactive");
            exchange.empty(204);
        });
        routes.add("DELETE /snapshots/*", exchange -> {
            remove(owned(exchange.segment(1)));
            exchange.empty(200);
        });
    }

    synchronized void register(String name, String image) {
        checkName(name);
        activate(add(JsonObject.of("name", name, "imageName", image)), image);
    }

    synchronized void change(String idOrName, Consumer<JsonObject> change) {
        change.accept(find(idOrName).orElseThrow());
    }

    synchronized List<JsonObject> own() {
        return snapshots.stream()
                .filter(snapshot -> !snapshot.getBoolean("general"))
                .map(JsonObject::copy)
                .toList();
    }

    synchronized Usable usable(String idOrName, String region) {
        JsonObject snapshot = find(idOrName)
                .orElseThrow(() -> new Refusal(
                        400, "Snapshot " + idOrName + " not found. Did you add it through the Daytona Dashboard?"));
        String state = snapshot.getString("state");
        Refusal.unless(state.equals("active"), 400, "Snapshot " + idOrName + " is " + state);
        Refusal.unless(
                snapshot.getJsonArray("regionIds").contains(region),
                400,
                "Snapshot " + idOrName + " is not available in region " + region);
        return new Usable(snapshot.copy(), imagesById.get(snapshot.getString("id")));
    }

    synchronized void used(String name) {
        find(name).ifPresent(snapshot -> snapshot.put("lastUsedAt", world.now().toString()));
    }

    synchronized void checkName(String name) {
        Refusal.unless(name.matches("[\\w.:-]+(/[\\w.:-]+)*"), 400, "Invalid snapshot name");
        Refusal.unless(
                find(name).isEmpty(), 409, "Snapshot with name \"" + name + "\" already exists for this organization");
    }

    /** Until it is done there is no snapshot to see. If it fails, or the name has been taken, there never is. */
    void capture(String name, Machine source) {
        if (world.faults.snapshotFailures.poll() != null) {
            return;
        }
        String image = newImageName();
        try {
            source.container.commit(image);
        } catch (AssertionError e) {
            org.slf4j.LoggerFactory.getLogger(SnapshotStore.class).warn("Snapshot {} failed", name, e);
            return;
        }
        JsonObject sandbox = source.json();
        synchronized (this) {
            if (find(name).isEmpty()) {
                JsonObject snapshot = add(sandbox.put("name", name).put("regionId", sandbox.getString("target")));
                activate(snapshot.put("sourceSandboxId", source.id), image);
            }
        }
    }

    /** With no context, no network and only the engine's own images. */
    String build(JsonObject buildInfo) {
        Path context = World.io(() -> Files.createTempDirectory(world.home, "build"));
        World.io(() -> Files.writeString(context.resolve("Dockerfile"), buildInfo.getString("dockerfileContent", "")));
        String image = newImageName();
        world.podman.run("build", "--pull=never", "--network=none", "--tag=" + image, context.toString());
        return image;
    }

    synchronized void sweep() {
        for (JsonObject snapshot : snapshots) {
            String lastUse = snapshot.getString("lastUsedAt");
            if (!snapshot.getBoolean("general")
                    && snapshot.getString("state").equals("active")
                    && world.hasPassed(DISUSE, snapshot.getInstant("updatedAt"))
                    && (lastUse == null || world.hasPassed(DISUSE, Instant.parse(lastUse)))) {
                enter(snapshot, "inactive");
            }
        }
    }

    void removeImages() {
        if (!madeImages.isEmpty()) {
            world.podman.run(Stream.concat(Stream.of("rmi", "--force", "--ignore"), madeImages.stream())
                    .toArray(String[]::new));
        }
    }

    private String newImageName() {
        String image = "localhost/daytona-double:" + UUID.randomUUID();
        madeImages.add(image);
        return image;
    }

    private void stock(String name, int cpu, int memory, int disk) {
        JsonObject snapshot = add(JsonObject.of(
                "name", name, "imageName", Podman.STOCK_IMAGE, "cpu", cpu, "memory", memory, "disk", disk));
        activate(snapshot.put("general", true).put("regionIds", JsonArray.of("us", "eu")), Podman.STOCK_IMAGE);
    }

    private synchronized JsonObject create(JsonObject request) {
        boolean built = request.containsKey("buildInfo");
        String image = request.getString("imageName", "");
        if (built) {
            Refusal.unless(
                    image.isEmpty() && !request.containsKey("entrypoint"),
                    400,
                    "Cannot specify an image name or entrypoint when using a build info entry");
        } else {
            Refusal.unless(image.matches("[^-].*:[^/]+"), 400, "Image name must include a tag or digest");
            Refusal.unless(!image.endsWith(":latest"), 400, "Images with tag \":latest\" are not allowed");
        }
        checkName(request.getString("name", ""));
        JsonObject snapshot = add(request);
        registry.digestOf(image).ifPresent(digest -> snapshot.put("ref", ref(digest.substring("sha256:".length()))));
        Optional.ofNullable(world.faults.snapshotChanges.poll()).ifPresent(change -> change.accept(snapshot));
        prepare(snapshot, built ? "building" : "pulling", () -> {
            if (built) {
                return build(request.getJsonObject("buildInfo"));
            }
            world.podman.run("image", "exists", image);
            return image;
        });
        return snapshot.copy();
    }

    private void prepare(JsonObject snapshot, String passing, Supplier<String> source) {
        enter(snapshot, "pending");
        world.background(() -> {
            world.linger("pending");
            enter(snapshot, passing);
            world.linger(passing);
            String failure = world.faults.snapshotFailures.poll();
            if (failure != null) {
                fail(snapshot, "error", failure);
                return;
            }
            try {
                activate(snapshot, source.get());
            } catch (AssertionError e) {
                fail(snapshot, passing.equals("building") ? "build_failed" : "error", e.getMessage());
            }
        });
    }

    private JsonObject add(JsonObject request) {
        String id = UUID.randomUUID().toString();
        var snapshot = JsonObject.of("id", id, "organizationId", World.ORGANIZATION, "general", false)
                .put("name", request.getString("name"))
                .put("imageName", request.getString("imageName", ""))
                .put("state", "pending")
                .put("cpu", request.getInteger("cpu", 1))
                .put("mem", request.getInteger("memory", 1))
                .put("disk", request.getInteger("disk", 3))
                .put("gpu", request.getInteger("gpu", 0))
                .put("entrypoint", request.getJsonArray("entrypoint"))
                .put("buildInfo", request.getJsonObject("buildInfo"))
                .put("regionIds", JsonArray.of(request.getString("regionId", "us")))
                .put("sandboxClass", "container")
                .put("createdAt", world.now().toString())
                .put("ref", ref(id.replace("-", "").repeat(2)))
                .putNull("size")
                .putNull("errorReason")
                .putNull("lastUsedAt");
        snapshots.addFirst(snapshot);
        return snapshot;
    }

    private synchronized void activate(JsonObject snapshot, String image) {
        imagesById.put(enter(snapshot, "active").getString("id"), image);
    }

    private synchronized JsonObject activate(String id) {
        JsonObject snapshot = owned(id);
        Refusal.unless(
                snapshot.getString("state").equals("inactive")
                        && world.hasPassed(BEFORE_ACTIVATION, snapshot.getInstant("updatedAt")),
                400,
                "Snapshot " + id + " cannot be activated: it must have been inactive for 10 minutes");
        prepare(snapshot, "pulling", () -> imagesById.get(id));
        return snapshot.copy();
    }

    private synchronized void fail(JsonObject snapshot, String state, String reason) {
        enter(snapshot.put("errorReason", reason), state);
    }

    private synchronized JsonObject enter(JsonObject snapshot, String state) {
        if (!snapshot.getString("state").equals("removing")) {
            snapshot.put("state", state).put("updatedAt", world.now().toString());
        }
        return snapshot.copy();
    }

    private void remove(JsonObject snapshot) {
        enter(snapshot, "removing");
        world.background(() -> {
            world.linger("removing");
            synchronized (this) {
                snapshots.remove(snapshot);
            }
        });
    }

    private synchronized JsonObject page(Exchange exchange) {
        int size = Math.min(exchange.limit(), world.settings.pageSize);
        int page = Integer.parseInt(exchange.query("page", "1"));
        Refusal.unless(page >= 1, 400, "page must not be less than 1");
        String part = exchange.query("name", "").toLowerCase(Locale.ROOT);
        List<JsonObject> matching = snapshots.stream()
                .filter(snapshot ->
                        snapshot.getString("name").toLowerCase(Locale.ROOT).contains(part))
                .map(JsonObject::copy)
                .toList();
        return JsonObject.of("total", matching.size(), "page", page, "totalPages", Math.ceilDiv(matching.size(), size))
                .put(
                        "items",
                        matching.stream().skip((page - 1L) * size).limit(size).toList());
    }

    private synchronized JsonObject read(String idOrName) {
        return find(idOrName).orElseThrow(() -> missing(idOrName)).copy();
    }

    /** A name will not do. */
    private synchronized JsonObject owned(String id) {
        JsonObject snapshot =
                find(id).filter(found -> found.getString("id").equals(id)).orElseThrow(() -> missing(id));
        Refusal.unless(!snapshot.getBoolean("general"), 403, "You cannot change a general snapshot");
        return snapshot;
    }

    private Optional<JsonObject> find(String idOrName) {
        return snapshots.stream()
                .filter(snapshot ->
                        idOrName.equals(snapshot.getString("id")) || idOrName.equals(snapshot.getString("name")))
                .findFirst();
    }

    private static String ref(String hash) {
        return "registry.invalid/daytona/daytona-" + hash + ":daytona";
    }

    private static Refusal missing(String idOrName) {
        return new Refusal(404, "Snapshot " + idOrName + " not found");
    }
}
