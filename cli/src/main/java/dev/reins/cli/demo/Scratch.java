package dev.reins.cli.demo;

import dev.reins.cli.client.LocalServer;
import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.LauncherWiring;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Terminal;
import dev.reins.launcher.SandboxNames;
import dev.reins.launcher.holder.KeyHolders;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.docker.DockerProvider;
import dev.reins.sandboxes.docker.DockerSettings;
import dev.reins.sandboxes.local.HostProvider;
import dev.reins.schemas.RunKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A temporary data directory. Closing it ends all that was started for it and removes it. */
final class Scratch implements AutoCloseable {
    private final DataDirectory data;
    private @Nullable DockerProvider docker;
    private String runId = "demo";

    Scratch() throws IOException {
        data = new DataDirectory(Files.createTempDirectory("reins-demo-"));
    }

    DataDirectory data() {
        return data;
    }

    String runId() {
        return runId;
    }

    /** Why the default provider does not work here, with the remedy. */
    Optional<String> probe() {
        SandboxProvider provider = LauncherWiring.providers(Config.defaults(), sandboxes(), List.of(data.root()))
                .getFirst();
        Optional<String> problem = provider.probe();
        if (problem.isEmpty() && provider instanceof DockerProvider working) {
            docker = working;
            // Others share the engine, so its container is told from theirs by the run.
            runId = "demo-" + UUID.randomUUID().toString().substring(0, 8);
        } else {
            provider.close();
        }
        return problem;
    }

    /** Does beforehand what could take longer than the run may. */
    void pullImage(Terminal terminal) throws IOException {
        if (docker != null) {
            try (var _ = Activity.announce(
                    terminal,
                    "Fetching %s, which stays in Docker, as does the volume reins-tools"
                            .formatted(DockerSettings.DEFAULT.image()))) {
                docker.snapshots().orElseThrow().base(SandboxSpec.DEFAULT);
            }
        }
    }

    private Path sandboxes() {
        return data.root().resolve("sandboxes");
    }

    @Override
    public void close() throws IOException {
        try {
            // Not by server.json, which a server that is still starting has not written.
            for (ProcessHandle child : ProcessHandle.current().children().toList()) {
                new LocalServer(data).stop(child);
            }
            destroySandboxes();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            new KeyHolders(data.keyHolders()).stopAll();
            try (Stream<Path> tree = Files.walk(data.root())) {
                for (Path path : tree.toList().reversed()) {
                    Files.deleteIfExists(path);
                }
            }
        }
    }

    /** Agents outlive their server by design. `local` and `host` remove a sandbox in the same way. */
    private void destroySandboxes() throws IOException {
        if (docker != null) {
            try (DockerProvider provider = docker) {
                String ending = new SandboxNames("").of(new RunKey(RunKey.DEFAULT_TENANT, runId));
                for (String place : provider.list("").values()) {
                    if (place.endsWith(ending)) {
                        provider.destroy(place);
                    }
                }
            }
        }
        if (Files.isDirectory(sandboxes())) {
            try (var provider = new HostProvider(sandboxes());
                    Stream<Path> places = Files.list(sandboxes())) {
                for (Path place : places.toList()) {
                    provider.destroy(place.toString());
                }
            }
        }
    }
}
