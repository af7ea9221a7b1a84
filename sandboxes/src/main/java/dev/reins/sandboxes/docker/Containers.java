package dev.reins.sandboxes.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.SandboxRefusal;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes, finds and removes Reins's containers, and touches no other. */
record Containers(Engine engine, DockerSettings settings) {
    static final Pattern NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{1,200}");

    private static final long CPU_PERIOD_MICROS = 100_000;
    private static final Duration RETRY_INTERVAL = Duration.ofMillis(50);
    private static final int CONFLICT = 409;
    /** Of the engines' defaults, those that sudo and package managers do without. */
    private static final List<String> DROPPED_CAPABILITIES =
            List.of("MKNOD", "NET_BIND_SERVICE", "NET_RAW", "SETFCAP", "SETPCAP", "SYS_CHROOT");
    /** A shell that waits reaps every orphan, and as the first process it cannot be killed from inside. */
    private static final String INIT = "command -v sleep || exit; while :; do sleep 2147483647 & wait; done";

    record Container(JsonNode description) {
        String id() {
            return description.path("Id").asText();
        }

        /** Docker counts a paused one as running, and Podman does not. */
        boolean running() {
            return description.at("/State/Running").asBoolean()
                    || description.at("/State/Paused").asBoolean();
        }

        String label(String name) {
            return description.at("/Config/Labels").path(name).asText();
        }

        boolean sharesHostsNetwork() {
            return description.at("/HostConfig/NetworkMode").asText().equals("host");
        }

        String imageId() {
            return description.path("Image").asText();
        }

        /** A volume's name, or a path of the host. */
        Optional<String> mountedAt(String path) {
            return description
                    .path("Mounts")
                    .valueStream()
                    .filter(mount -> mount.path("Destination").asText().equals(path))
                    .map(mount ->
                            mount.path(mount.has("Name") ? "Name" : "Source").asText())
                    .findFirst();
        }

        List<String> mountPoints() {
            return description.path("Mounts").findValuesAsText("Destination");
        }
    }

    /** @param binds named volumes, as NAME:PATH:OPTIONS */
    record Plan(String image, Map<String, String> labels, List<String> binds) {}

    Optional<Container> find(String name) throws IOException {
        return named(name).filter(it -> it.label(Labels.SANDBOX).equals(name));
    }

    /** Whoever's it is. */
    Optional<Container> named(String name) throws IOException {
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        return engine.get("/containers/" + name + "/json")
                .found("describe a container")
                .map(Container::new);
    }

    /** The other containers that are labelled as this sandbox. */
    List<String> twinsOf(String name) throws IOException {
        return engine.get("/containers/json?all=true&" + Engine.labelled(Labels.SANDBOX + "=" + name))
                .json("list containers")
                .valueStream()
                .map(it -> it.path("Names").valueStream().map(JsonNode::asText).toList())
                .filter(names -> !names.contains("/" + name))
                .flatMap(names -> names.stream().limit(1))
                .map(other -> other.substring(1))
                .toList();
    }

    List<String> names() throws IOException {
        return engine.get("/containers/json?all=true&" + Engine.labelled(Labels.SANDBOX))
                .json("list containers")
                .valueStream()
                .flatMap(it -> {
                    String name = it.path("Labels").path(Labels.SANDBOX).asText();
                    return it.path("Names")
                            .valueStream()
                            .map(JsonNode::asText)
                            .filter(("/" + name)::equals)
                            .map(_ -> name);
                })
                .toList();
    }

    /** Another launcher may be making it too: then the name is taken a moment before the container can be seen. */
    Container create(String name, Plan plan) throws IOException {
        Instant deadline = Instant.now().plus(Engine.PATIENCE);
        while (true) {
            Engine.Answer answer = engine.post("/containers/create?name=" + name, describe(plan, INIT, false));
            Optional<Container> made = find(name);
            if (made.isPresent()) {
                return made.get();
            } else if (!answer.message().contains("already in use")) {
                throw answer.failure("make a container");
            } else if (engine.get("/containers/" + name + "/json").isOk()
                    && find(name).isEmpty()) {
                throw new IOException(
                        "A container that is not Reins's is named %s. Rename or remove it.".formatted(name));
            }
            pause(deadline, answer.failure("make a container"));
        }
    }

    void start(String name, Container container) throws IOException {
        Engine.Answer answer = engine.post("/containers/" + container.id() + "/start");
        if (!answer.isOk() && find(name).filter(Container::running).isEmpty()) {
            remove(container.id());
            throw new SandboxRefusal(
                    SandboxRefusal.Kind.INVALID,
                    "The sandbox's container does not start: %s. Its image must be for Linux on the engine's processor and have /bin/sh, and providers.docker must suit the engine."
                            .formatted(answer.message()));
        }
    }

    /** Starts a container that removes itself after its time, should this process die. Returns its id. */
    String startBriefly(Plan plan, Duration life) throws IOException {
        String id = engine.post("/containers/create", describe(plan, "sleep " + life.toSeconds(), true))
                .json("make a container")
                .path("Id")
                .asText();
        try {
            engine.post("/containers/" + id + "/start").check("start a container");
            return id;
        } catch (IOException e) {
            remove(id);
            throw e;
        }
    }

    /** With it go the volumes that its image declared, but no named one. */
    void remove(String id) throws IOException {
        Instant deadline = Instant.now().plus(Engine.PATIENCE);
        while (true) {
            Engine.Answer answer = engine.delete("/containers/" + id + "?force=true&v=true");
            if (answer.isOk()
                    || answer.isMissing()
                    || engine.get("/containers/" + id + "/json").isMissing()) {
                return;
            } else if (answer.status() != CONFLICT) {
                throw answer.failure("remove a container");
            }
            // Somebody else is removing it.
            pause(deadline, answer.failure("remove a container"));
        }
    }

    private Map<String, ?> describe(Plan plan, String script, boolean removesItself) {
        long memoryBytes = (long) settings.memoryMiB() << 20;
        return Map.of(
                "Image", plan.image(),
                "Labels", plan.labels(),
                "User", "0:0",
                "WorkingDir", "/",
                "Entrypoint", List.of("/bin/sh", "-c"),
                "Cmd", List.of(script),
                "StopSignal", "SIGKILL",
                "Healthcheck", Map.of("Test", List.of("NONE")),
                "HostConfig",
                        Map.of(
                                "Binds", plan.binds(),
                                "NetworkMode", settings.network(),
                                "CapDrop", DROPPED_CAPABILITIES,
                                "AutoRemove", removesItself,
                                // Not NanoCpus, which Docker refuses above the number of its processors.
                                "CpuPeriod", CPU_PERIOD_MICROS,
                                "CpuQuota", Math.round(settings.cpus() * CPU_PERIOD_MICROS),
                                "Memory", memoryBytes,
                                "MemorySwap", memoryBytes,
                                "PidsLimit", settings.pids()));
    }

    private static void pause(Instant deadline, IOException ifOverdue) throws IOException {
        if (Instant.now().isAfter(deadline)) {
            throw ifOverdue;
        }
        try {
            Thread.sleep(RETRY_INTERVAL);
        } catch (InterruptedException _) {
            throw Engine.interrupted();
        }
    }
}
