package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The volumes, each a directory behind a {@link Bucket}, and the calls under /volumes. */
final class VolumeStore {
    private final World world;
    private final List<JsonObject> volumes = new ArrayList<>();
    private final Map<String, Fuse> mounts = new HashMap<>();

    VolumeStore(World world) {
        this.world = world;
    }

    void addTo(Routes<Exchange> routes, Predicate<String> inUse) {
        routes.add(
                "POST /volumes", exchange -> exchange.ok(create(exchange.json().getString("name", ""))));
        routes.add(
                "GET /volumes",
                exchange ->
                        exchange.ok(list(exchange.query("includeDeleted", "").equals("true"))));
        routes.add("GET /volumes/by-name/*", exchange -> exchange.ok(read(exchange.segment(1), "name")));
        routes.add("GET /volumes/*", exchange -> exchange.ok(read(exchange.segment(1), "id")));
        routes.add("DELETE /volumes/*", exchange -> {
            delete(exchange.segment(1), inUse.test(exchange.segment(1)));
            exchange.empty(200);
        });
    }

    synchronized String readyId(String idOrName) {
        JsonObject volume = find(idOrName, "id", "name");
        String state = volume.getString("state");
        Refusal.unless(
                state.equals("ready"),
                400,
                "Volume '" + idOrName + "' is not in a ready state. Current state: " + state);
        return volume.getString("id");
    }

    synchronized Path stored(String idOrName) {
        return directory(find(idOrName, "id", "name").getString("id")).resolve("stored");
    }

    /** The directory to bind into a sandbox. */
    synchronized Path mounted(String id, String subpath) {
        World.io(() -> Files.createDirectories(stored(id).resolve(subpath)));
        Path mountPoint = directory(id).resolve("mounted");
        mounts.computeIfAbsent(id, _ -> World.io(() -> new Fuse(mountPoint, new Bucket(stored(id), directory(id)))));
        return mountPoint.resolve(subpath);
    }

    synchronized void unmountAll() {
        mounts.values().forEach(Fuse::unmount);
        mounts.clear();
    }

    private Path directory(String id) {
        return world.home.resolve("volume-" + id);
    }

    private synchronized JsonObject create(String name) throws IOException {
        List<JsonObject> existing = list(false);
        Refusal.unless(existing.size() < 100, 403, "Volume limit exceeded. Maximum allowed: 100");
        Refusal.unless(
                existing.stream().noneMatch(volume -> volume.getString("name").equals(name)),
                world.settings.duplicateVolumeStatus,
                "Volume with name " + name + " already exists");
        String id = UUID.randomUUID().toString();
        var volume = JsonObject.of("id", id, "name", name.isEmpty() ? id : name, "organizationId", World.ORGANIZATION)
                .put("createdAt", world.now().toString())
                .putNull("errorReason")
                .putNull("lastUsedAt");
        Files.createDirectories(directory(id).resolve("stored"));
        volumes.add(volume);
        pass(volume, "pending_create", "creating", "ready");
        return volume.copy();
    }

    private synchronized void delete(String id, boolean inUse) {
        JsonObject volume = find(id, "id");
        Refusal.unless(
                volume.getString("state").equals("ready"),
                400,
                "Volume must be in 'ready' or 'error' state in order to be deleted");
        Refusal.unless(!inUse, 409, "Volume cannot be deleted because it is in use by one or more sandboxes");
        Optional.ofNullable(mounts.remove(id)).ifPresent(Fuse::unmount);
        World.delete(directory(id));
        pass(volume, "pending_delete", "deleting", "deleted");
    }

    private void pass(JsonObject volume, String first, String second, String last) {
        enter(volume, first);
        world.background(() -> {
            world.linger(first);
            enter(volume, second);
            world.linger(second);
            enter(volume, last);
        });
    }

    private synchronized void enter(JsonObject volume, String state) {
        volume.put("state", state).put("updatedAt", world.now().toString());
    }

    private synchronized List<JsonObject> list(boolean deletedToo) {
        return volumes.stream()
                .filter(volume -> deletedToo || !volume.getString("state").equals("deleted"))
                .map(JsonObject::copy)
                .toList();
    }

    private synchronized JsonObject read(String value, String field) {
        return find(value, field).copy();
    }

    private JsonObject find(String value, String... fields) {
        return volumes.stream()
                .filter(volume -> !volume.getString("state").equals("deleted"))
                .filter(volume -> Stream.of(fields).map(volume::getString).anyMatch(value::equals))
                .findFirst()
                .orElseThrow(() -> new Refusal(404, "Volume " + value + " not found"));
    }
}
