package dev.reins.cli.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.launcher.pins.FileTree;
import dev.reins.launcher.pins.Installer;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Has micromamba choose the packages of a lock. It installs nothing. */
final class CondaSolver {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final String BOOKWORM_GLIBC = "2.36";

    private CondaSolver() {}

    /** @param wanted each as NAME=VERSION */
    static JsonNode lock(List<String> wanted, String channel) throws IOException, InterruptedException {
        ObjectNode lock = Json.object();
        ArrayNode packages = lock.putArray(ImagePins.CONDA_PLATFORM);
        solve(wanted, channel)
                .valueStream()
                .sorted(Comparator.comparing(chosen -> chosen.path("name").asText()))
                .forEach(chosen -> {
                    ObjectNode locked = packages.addObject();
                    List.of("name", "version", "build", "sha256")
                            .forEach(key -> locked.put(key, chosen.path(key).asText("")));
                });
        return lock;
    }

    private static JsonNode solve(List<String> wanted, String channel) throws IOException, InterruptedException {
        // Its own, since an index that micromamba has cached may be a day old.
        Path scratch = Files.createTempDirectory("reins-pin");
        try {
            var command = new ProcessBuilder(
                    Installer.MICROMAMBA.program(),
                    "create",
                    "--dry-run",
                    "--json",
                    "--yes",
                    "--no-rc",
                    "--override-channels",
                    "--channel=" + channel,
                    "--platform=" + ImagePins.CONDA_PLATFORM,
                    "--root-prefix=" + scratch,
                    "--prefix=" + scratch.resolve("unused"));
            // One `=` would take any version that starts so.
            wanted.forEach(each -> command.command().add(each.replace("=", "==")));
            command.environment().putAll(Map.of("HOME", scratch.toString(), "CONDA_OVERRIDE_GLIBC", BOOKWORM_GLIBC));
            HostCommand result = HostCommand.run(
                    command, new byte[0], new TimeLimit("Locking " + wanted, PATIENCE), Installer.MICROMAMBA.remedy());
            JsonNode chosen =
                    result.status() == 0 ? Json.MAPPER.readTree(result.stdout()).at("/actions/LINK") : Json.object();
            if (chosen.isEmpty()) {
                throw new IOException(
                        "micromamba cannot lock %s. Check the versions in pins.json, and that %s can be reached.\n%s"
                                .formatted(String.join(", ", wanted), channel, result.stderr())
                                .strip());
            }
            return chosen;
        } finally {
            FileTree.delete(scratch);
        }
    }
}
