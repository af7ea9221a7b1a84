package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What becomes of a run whose image cannot be had. */
@ExtendWith(SharedServer.class)
class DockerIT {
    private final Api api;

    DockerIT(Reins reins) {
        api = reins.api();
    }

    private static Request from(String image) {
        return Docker.on(Request.shell("true")).with("sandbox.image", image);
    }

    @Test
    void aBadImageFailsTheSetupWithARemedy() {
        JsonNode error = api.run(from("Debian")).path("error");

        assertThat(error.path("code").asText()).isEqualTo("setup_failed");
        assertThat(error.path("message").asText()).contains("'Debian' is not the name of an image");
    }

    @Test
    void aCancelEndsAPullThatHangs() throws IOException {
        try (var registry = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            registry.setSoTimeout((int) Reins.PATIENCE.toMillis());
            String runId = api.submit(from("127.0.0.1:%d/silent".formatted(registry.getLocalPort())));
            try (var _ = registry.accept()) {
                api.cancel(runId);

                assertThat(api.awaitEnd(runId).path("status").asText()).isEqualTo("cancelled");
            }
        }
    }
}
