package dev.reins.sandboxes.docker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Inspection;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.fixture.Podman;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The containers are made by hand, as nothing else gives one the wrong labels. None is started. */
@Execution(ExecutionMode.CONCURRENT)
class DockerUpkeepTest {
    private final Podman podman = Podman.shared();
    private final String name = "upkeep-" + UUID.randomUUID();
    private final DockerProvider provider =
            new DockerProvider(new DockerSettings(podman.host(), Podman.STOCK_IMAGE, "host", 1.0, 256, 300));
    private final Upkeep upkeep = provider.upkeep().orElseThrow();

    @AfterEach
    void close() {
        provider.close();
    }

    @Test
    void aContainerWithNoLabelForItsBaseCountsByItsImage() throws Exception {
        make(name, "--label=" + Labels.SANDBOX + "=" + name);
        assertThat(inspect(name).verdict()).isEqualTo(new Inspection.Current());

        String other = "localhost/" + name + ":2";
        podman.run("commit", name, other);
        try (var promoted = new DockerProvider(new DockerSettings(podman.host(), other, "host", 1.0, 256, 300))) {
            Upkeep later = promoted.upkeep().orElseThrow();
            assertThat(later.inspect(name, SandboxSpec.DEFAULT).orElseThrow().verdict())
                    .isInstanceOf(Inspection.Stale.class);
            assertThat(later.inspect(name, new SandboxSpec(Podman.STOCK_IMAGE, null, null, null))
                            .orElseThrow()
                            .verdict())
                    .isEqualTo(new Inspection.Current());
        }
    }

    @Test
    void anotherContainersLabelsAMissingMountAndAMissingVolumeAreAllSeen() throws Exception {
        String copy = name + "-copy";
        make(name, "--label=" + Labels.SANDBOX + "=" + name, "--label=" + Labels.STORE + "=" + name);
        make(copy, "--label=" + Labels.SANDBOX + "=" + name);

        assertThat(inspect(name).verdict().toString()).contains("Doubtful", "mounts no store");
        assertThat(inspect(copy).verdict().toString()).contains("Doubtful", "not those that Reins gave it");
        Upkeep.Surroundings surroundings = upkeep.survey(name, name);
        assertThat(surroundings.twins()).containsExactly(copy);
        assertThat(surroundings.storeFault()).contains("no volume named reins-store-" + name);
    }

    private Inspection inspect(String place) throws IOException {
        return upkeep.inspect(place, SandboxSpec.DEFAULT).orElseThrow();
    }

    private void make(String container, String... options) {
        podman.run(Stream.of(
                        List.of("create", "--name=" + container), List.of(options), List.of(Podman.STOCK_IMAGE, "true"))
                .flatMap(List::stream)
                .toArray(String[]::new));
    }
}
