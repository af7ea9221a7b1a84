package dev.reins.cli.demo;

import dev.reins.cli.client.LocalServer;
import dev.reins.cli.server.DataDirectory;
import dev.reins.launcher.scripted.DetachedModel;
import dev.reins.sandboxes.local.HostProvider;
import dev.reins.sandboxes.local.LocalProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A temporary data directory. Closing it ends all that was started for it and removes it. */
final class Scratch implements AutoCloseable {
    private final DataDirectory data;

    Scratch() throws IOException {
        data = new DataDirectory(Files.createTempDirectory("reins-demo-"));
    }

    DataDirectory data() {
        return data;
    }

    /** Why the {@code local} provider does not work here, with the remedy. */
    Optional<String> probeLocal() {
        try (var local = new LocalProvider(sandboxes(), List.of(), List.of(data.root()))) {
            return local.probe();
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
            new DetachedModel(data.root().resolve("scripted-model")).stop();
            try (Stream<Path> tree = Files.walk(data.root())) {
                for (Path path : tree.toList().reversed()) {
                    Files.deleteIfExists(path);
                }
            }
        }
    }

    /** Agents outlive their server by design. Both providers remove a sandbox in the same way. */
    private void destroySandboxes() throws IOException {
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
