package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The organisation's sandboxes, and the rules for making one. */
final class Fleet {
    private static final Pattern SYSTEM_PATH = Pattern.compile("/(proc|sys|dev|boot|etc|bin|sbin|lib|lib64)(/.*)?");
    private static final Set<String> HOLDING_NO_CPU =
            Set.of("stopped", "archiving", "archived", "error", "build_failed");

    private final World world;
    private final SnapshotStore snapshots;
    private final VolumeStore volumes;
    private final List<Machine> machines = new CopyOnWriteArrayList<>();

    Fleet(World world, SnapshotStore snapshots, VolumeStore volumes) {
        this.world = world;
        this.snapshots = snapshots;
        this.volumes = volumes;
    }

    /** Oldest first, destroyed ones too. */
    List<Machine> all() {
        return List.copyOf(machines);
    }

    List<Machine> living() {
        return machines.stream()
                .filter(machine -> !machine.state().equals("destroyed"))
                .toList();
    }

    Machine find(String idOrName) {
        return living().stream()
                .filter(machine -> machine.id.equals(idOrName) || machine.name().equals(idOrName))
                .findFirst()
                .orElseThrow(() -> new Refusal(404, "Sandbox with ID or name " + idOrName + " not found"));
    }

    boolean mounts(String volumeId) {
        return living().stream()
                .anyMatch(machine ->
                        machine.json().getJsonArray("volumes").encode().contains(volumeId));
    }

    synchronized Machine create(JsonObject request) {
        JsonObject fields = defaults();
        for (String field : fields.copy().fieldNames()) {
            fields.put(field, request.getValue(field, fields.getValue(field)));
        }
        Stream.concat(Egress.FIELDS.stream(), Stream.of("ttlMinutes"))
                .filter(request::containsKey)
                .forEach(field -> fields.put(field, request.getValue(field)));
        String id = UUID.randomUUID().toString();
        String name = request.getString("name", id);
        fields.put("id", id)
                .put("name", name)
                .put("organizationId", World.ORGANIZATION)
                .put("sandboxClass", "container")
                .put("recoverable", false)
                .put("kvm", false)
                .put("daemonVersion", Toolbox.VERSION)
                .put("toolboxProxyUrl", world.toolboxUrl);
        for (String interval : List.of("autoStopInterval", "autoArchiveInterval")) {
            fields.put(interval, interval(interval, fields.getInteger(interval)));
        }
        Refusal.unless(Set.of("us", "eu").contains(fields.getString("target")), 404, "Region not found");
        Refusal.unless(
                fields.getJsonObject("labels").stream().allMatch(label -> label.getValue() instanceof String),
                400,
                "labels must be strings");

        boolean built = request.containsKey("buildInfo");
        Supplier<String> source = built ? build(request) : stored(request, fields);
        List<String> binds = new ArrayList<>();
        fields.getJsonArray("volumes").forEach(mount -> binds.add(bind((JsonObject) mount)));
        checkQuota(fields.getInteger("cpu"));
        Refusal.unless(
                living().stream().noneMatch(other -> other.name().equals(name)),
                409,
                "Sandbox with name " + name + " already exists");

        var machine = new Machine(world, fields, binds);
        machine.create(built, source);
        machines.add(machine);
        if (!built) {
            snapshots.used(fields.getString("snapshot"));
        }
        return machine;
    }

    synchronized void start(Machine machine) {
        if (HOLDING_NO_CPU.contains(machine.state())) {
            checkQuota(machine.json().getInteger("cpu"));
        }
        machine.start();
    }

    void snapshot(Machine machine, String name) {
        snapshots.checkName(name);
        machine.snapshot(() -> snapshots.capture(name, machine));
    }

    /** The value that is stored for an interval. */
    static int interval(String field, int minutes) {
        Refusal.unless(minutes >= 0 || field.equals("autoDeleteInterval"), 400, field + " must be non-negative");
        int month = (int) Duration.ofDays(30).toMinutes();
        return field.equals("autoArchiveInterval") && (minutes == 0 || minutes > month) ? month : minutes;
    }

    private static JsonObject defaults() {
        return JsonObject.of("user", "daytona", "target", "us", "public", false, "networkBlockAll", false)
                .put("env", new JsonObject())
                .put("labels", new JsonObject())
                .put("volumes", new JsonArray())
                .put("autoStopInterval", 15)
                .put("autoArchiveInterval", (int) Duration.ofDays(7).toMinutes())
                .put("autoDeleteInterval", -1)
                .mergeIn(JsonObject.of("cpu", 1, "memory", 1, "disk", 3, "gpu", 0));
    }

    private Supplier<String> build(JsonObject request) {
        Refusal.unless(
                !request.containsKey("snapshot"), 400, "Cannot specify a snapshot when using a build info entry");
        return () -> snapshots.build(request.getJsonObject("buildInfo"));
    }

    private Supplier<String> stored(JsonObject request, JsonObject fields) {
        Refusal.unless(
                Stream.of("cpu", "memory", "disk", "gpu").noneMatch(request::containsKey),
                400,
                "Cannot specify Sandbox resources when using a snapshot");
        SnapshotStore.Usable snapshot =
                snapshots.usable(request.getString("snapshot", "daytona-small"), fields.getString("target"));
        fields.put("snapshot", snapshot.fields().getString("name"))
                .put("cpu", snapshot.fields().getInteger("cpu"))
                .put("memory", snapshot.fields().getInteger("mem"))
                .put("disk", snapshot.fields().getInteger("disk"));
        return snapshot::image;
    }

    private String bind(JsonObject mount) {
        String path = mount.getString("mountPath", "");
        String subpath = mount.getString("subpath", "");
        Refusal.unless(
                path.matches("(/[^/]+)+/?")
                        && !path.matches(".*/\\.\\.?(/.*)?")
                        && !SYSTEM_PATH.matcher(path).matches(),
                400,
                "Invalid mount path " + path);
        Refusal.unless(
                subpath == null || !(subpath.startsWith("/") || subpath.contains("..") || subpath.contains("//")),
                400,
                "Invalid subpath " + subpath);
        mount.put("volumeId", volumes.readyId(mount.getString("volumeId", "")));
        return volumes.mounted(mount.getString("volumeId"), Objects.requireNonNullElse(subpath, "")) + ":" + path;
    }

    private void checkQuota(int wanted) {
        int used = living().stream()
                .filter(machine -> !HOLDING_NO_CPU.contains(machine.state()))
                .mapToInt(machine -> machine.json().getInteger("cpu"))
                .sum();
        int quota = world.settings.cpuQuota;
        Refusal.unless(used + wanted <= quota, 400, "Total CPU limit exceeded. Maximum allowed: " + quota + ".");
    }
}
