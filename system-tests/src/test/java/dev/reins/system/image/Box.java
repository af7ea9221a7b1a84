package dev.reins.system.image;

import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Exited;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** A container with no network, whose uid has no name and whose HOME is /tmp. It sees a directory of ours at /given. */
record Box(String id) implements AutoCloseable {
    static Box of(String image, Path given) throws IOException {
        Files.setPosixFilePermissions(given, PosixFilePermissions.fromString("rwxrwxrwx"));
        return new Box(Podman.shared()
                .run(
                        "run",
                        "--detach",
                        "--network=none",
                        "--user=54321:54321",
                        "--passwd=false",
                        "--env=HOME=/tmp",
                        "--workdir=/tmp",
                        "--volume=" + given + ":/given",
                        image)
                .strip());
    }

    Exited bash(String script, String... arguments) throws IOException, InterruptedException {
        ProcessBuilder exec = Podman.shared().command("exec", id, "bash", "-euo", "pipefail", "-c", script, "test");
        exec.command().addAll(List.of(arguments));
        return Exited.run(exec, "");
    }

    @Override
    public void close() {
        Podman.shared().run("rm", "--force", "--time=0", id);
    }
}
