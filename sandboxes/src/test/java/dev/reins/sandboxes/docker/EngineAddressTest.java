package dev.reins.sandboxes.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineAddressTest {
    /** The SHA-256 of the name, as the docker command files a context. */
    private static final String DESKTOP_LINUX = "fe9c6bd7a66301f49ca9b6a70b217107cd1284598bfc254700c989b916da791e";

    @TempDir
    Path home;

    private EngineAddress with(Map<String, String> environment) {
        return new EngineAddress(environment, home, home.resolve("run"));
    }

    private Path write(String path, String content) throws IOException {
        Files.createDirectories(home.resolve(path).getParent());
        return Files.writeString(home.resolve(path), content);
    }

    @Test
    void eachSourceOutranksTheNext() throws IOException {
        assertThatIOException()
                .isThrownBy(() -> with(Map.of()).find(null))
                .withMessageContaining("Start Docker or Podman");
        Path podman = write("user/podman/podman.sock", "");
        assertThat(with(Map.of("XDG_RUNTIME_DIR", home + "/user")).find(null)).isEqualTo(podman);
        Path usual = write("run/docker.sock", "");
        assertThat(with(Map.of("XDG_RUNTIME_DIR", home + "/user", "DOCKER_HOST", ""))
                        .find(null))
                .isEqualTo(usual);

        write(".docker/config.json", "\uFEFF{\r\n\"currentContext\": \"desktop-linux\"}");
        write(".docker/contexts/meta/%s/meta.json".formatted(DESKTOP_LINUX), """
                {"Name":"desktop-linux","Endpoints":{"docker":{"Host":"unix://%s/desktop.sock"}}}""".formatted(home));
        assertThat(with(Map.of()).find(null)).isEqualTo(home.resolve("desktop.sock"));
        assertThat(with(Map.of("DOCKER_CONFIG", home + "/other")).find(null)).isEqualTo(usual);
        assertThat(with(Map.of("DOCKER_CONTEXT", "default")).find(null)).isEqualTo(usual);

        EngineAddress both = with(Map.of("DOCKER_CONTEXT", "default", "DOCKER_HOST", "unix://" + home + "/host.sock"));
        assertThat(both.find(null)).isEqualTo(home.resolve("host.sock"));
        assertThat(both.find("unix://" + home + "/own.sock")).isEqualTo(home.resolve("own.sock"));
    }

    @Test
    void whatCannotBeUsedIsNamed() throws IOException {
        assertThatIOException()
                .isThrownBy(() ->
                        with(Map.of("DOCKER_HOST", "ssh://engine.invalid")).find(null))
                .withMessageContaining("DOCKER_HOST is not a unix:// address");
        assertThatIOException()
                .isThrownBy(() -> with(Map.of("DOCKER_CONTEXT", "gone")).find(null))
                .withMessageContaining("'gone' does not exist");
        write(".docker/config.json", "{");
        assertThatIOException()
                .isThrownBy(() -> with(Map.of()).find(null))
                .withMessageContaining("config.json cannot be read");
    }

    @Test
    void anEngineThatIsDownFailsTheProbeWithARemedy() {
        try (var provider =
                new DockerProvider(new DockerSettings("unix://" + home + "/down.sock", null, null, null, null, null))) {
            assertThat(provider.probe().orElseThrow()).contains("down.sock cannot be reached", "Start it");
            assertThat(provider.site()).isEmpty();
        }
    }
}
