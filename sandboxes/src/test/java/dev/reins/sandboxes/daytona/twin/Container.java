package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A sandbox's container. Its disk lasts from the first start until it is removed. */
final class Container {
    private static final String SIGNALFD = System.getProperty("os.arch").equals("amd64") ? "289" : "74";

    private final World world;
    private final String name;
    private final Path directory;
    private final List<String> options = new ArrayList<>();
    private final Egress egress;
    private boolean created;
    private boolean removed;
    private volatile Daemon daemon;

    /** @param binds as in `--volume` */
    Container(World world, JsonObject sandbox, List<String> binds) {
        this.world = world;
        String id = sandbox.getString("id");
        name = "daytona-" + id;
        directory = world.home.resolve(id);
        egress = Egress.of(sandbox, world.settings);
        options.addAll(List.of(
                "--name=" + name,
                "--hostname=" + id,
                "--add-host=" + id + ":127.0.0.1",
                "--pull=never",
                "--network=" + (egress.open() ? "host" : "none"),
                "--security-opt=seccomp=" + world.home.resolve("daytona-seccomp.json"),
                "--memory=" + sandbox.getInteger("memory") + "g",
                "--cpu-period=100000",
                "--cpu-quota=" + sandbox.getInteger("cpu") * 100_000,
                "--pidfile=" + directory.resolve("pid"),
                // Under /dev, so that no trace of them is in a snapshot.
                "--volume=" + directory.resolve("run") + ":/dev/daemon",
                "--volume=" + world.home.resolve("daytona-daemon.pl") + ":/dev/daemon.pl:ro",
                "--entrypoint=perl",
                "--env=DAYTONA_SANDBOX_ID=" + id,
                "--env=DAYTONA_SANDBOX_USER=" + sandbox.getString("user")));
        sandbox.getJsonObject("env").forEach(entry -> options.add("--env=" + entry.getKey() + "=" + entry.getValue()));
        binds.forEach(bind -> options.add("--volume=" + bind));
    }

    Egress egress() {
        return egress;
    }

    /** Absent while the container does not run. */
    Optional<Daemon> daemon() {
        return Optional.ofNullable(daemon);
    }

    synchronized void start(String image) throws IOException {
        if (removed) {
            return;
        }
        Path socket = Files.createDirectories(directory.resolve("run")).resolve("socket");
        Files.setPosixFilePermissions(socket.getParent(), PosixFilePermissions.fromString("rwxrwxrwx"));
        Files.deleteIfExists(socket);
        if (created) {
            world.podman.run("start", name);
        } else {
            created = true;
            world.podman.run(Stream.of(
                            List.of("run", "--detach"),
                            options,
                            List.of(image, "/dev/daemon.pl", "/dev/daemon/socket", SIGNALFD))
                    .flatMap(List::stream)
                    .toArray(String[]::new));
        }
        if (!world.await(Duration.ofSeconds(30), () -> Files.exists(socket))) {
            throw new IOException("timeout waiting for daemon to start");
        }
        long pid = Long.parseLong(Files.readString(directory.resolve("pid")).strip());
        daemon = new Daemon(world, socket, pid, egress.relayedPorts());
    }

    synchronized void stop() {
        if (forgetDaemon()) {
            world.podman.run("stop", "--time=0", name);
        }
    }

    /** Freezes the container while its disk is copied. Mounts are left out. */
    synchronized void commit(String image) {
        world.podman.run("commit", "--quiet", "--pause", name, image);
    }

    synchronized void remove() {
        forgetDaemon();
        if (created && !removed) {
            world.podman.run("rm", "--force", "--ignore", "--time=0", name);
        }
        removed = true;
    }

    private boolean forgetDaemon() {
        Optional<Daemon> running = daemon();
        daemon = null;
        running.ifPresent(Daemon::close);
        return running.isPresent();
    }
}
