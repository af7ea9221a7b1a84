package dev.reins.system.takeover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A launcher whose sandboxes are on a tmpfs of 1 MiB, mounted in a namespace of its own. */
@ExtendWith(SharedServer.class)
class DiskFullIT {
    @Test
    void aFullDiskFailsTheRunSayingSoAndTheNextRunHasTheRoomAgain(Reins hub, @TempDir Path source) throws Exception {
        Api api = hub.api();
        try (var launcher = new Reins("disk-full")) {
            Path sandboxes = Files.createDirectory(launcher.data().resolve("sandboxes"));
            String[] onASmallDisk = {
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=1m small \"$0\" && exec \"$@\"",
                sandboxes.toString()
            };
            assumeTrue(Exited.run(new ProcessBuilder(onASmallDisk), "").status() == 0, "a tmpfs can be mounted");
            launcher.roles("launcher")
                    .joining(hub)
                    .under(onASmallDisk)
                    .config("launcher: { pool: small-disk, slots: 1, providers: [host], sourceRoots: ['%s'] }"
                            .formatted(source))
                    .start();
            Files.write(source.resolve("bulk"), new byte[2 << 20]);
            Request flood = inPool("echo first; yes $(printf %01000d 0)");

            for (Request request : List.of(flood, inPool("true").with("workspace.source.url", source.toString()))) {
                JsonNode error = api.awaitEnd(api.submit(request), "failed").path("error");
                assertThat(error.path("code").asText())
                        .as("the code of %s", error)
                        .isEqualTo("disk_full");
                assertThat(error.path("message").asText()).contains("disk is full");
            }

            assertThat(api.stdout(flood.id()).text()).startsWith("first\n000");
            assertThat(api.output(inPool("echo room"))).isEqualTo("room\n");
            launcher.stop();
        }
    }

    private static Request inPool(String script) {
        return Request.shell(script).with("pool", "small-disk");
    }
}
