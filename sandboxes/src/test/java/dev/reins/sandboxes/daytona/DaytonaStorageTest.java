package dev.reins.sandboxes.daytona;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.fixture.Podman;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DaytonaStorageTest extends OnADouble {
    private final Snapshots snapshots = provider.snapshots().orElseThrow();
    private final Volumes volumes = provider.volumes().orElseThrow();

    @Test
    void aSavedSandboxWorksOnAndOnlyAWarmSpecCanStartFromIt() throws Exception {
        Sandbox source = provider.create("run-1", FIRST);
        output(source, "echo built >f");
        daytona.faults().on("POST /sandbox/.*/stop").loseReply();
        daytona.faults().on("POST /sandbox/.*/snapshot").loseReply(504);

        snapshots.save("run-1", FIRST, "warm-1");

        assertThat(output(source, "cat f")).isEqualTo("built\n");
        assertThat(output(provider.create("run-2", FIRST, SandboxSpec.DEFAULT.withWarm("warm-1")), "cat f"))
                .isEqualTo("built\n");
        for (String field : new String[] {"id", "name"}) {
            var named = new SandboxSpec(null, daytona.snapshots().getFirst().getString(field), null, null);
            assertThatExceptionOfType(SandboxRefusal.class).isThrownBy(() -> provider.create("run-3", FIRST, named));
        }

        soon().until(() -> provider.list("run-").size() == 2);
        snapshots.delete("warm-1");
        assertThat(snapshots.find("warm-1")).isPresent();
        provider.destroy("run-2");
        snapshots.delete("warm-1");
        assertThat(snapshots.find("warm-1")).isEmpty();
    }

    @Test
    void aRetiredSnapshotGivesWayAndARefusedSaveLeavesTheSandboxRunning() throws Exception {
        daytona.registerSnapshot(DaytonaSnapshots.nameInDaytona("warm-1"), Podman.STOCK_IMAGE);
        daytona.advance(Duration.ofDays(15));
        assertThat(snapshots.find("warm-1")).isEmpty();
        provider.create("run-1", FIRST);
        daytona.faults().on("POST /sandbox/.*/snapshot").answer(400, "Snapshot quota exceeded");

        assertThatIOException()
                .isThrownBy(() -> snapshots.save("run-1", FIRST, "warm-1"))
                .withMessageContaining("quota");

        assertThat(daytona.snapshots()).isEmpty();
        assertThat(state("run-1")).isEqualTo("started");
    }

    @Test
    void snapshotsAreListedFromEveryPageByTheExactStartOfTheirNames() throws Exception {
        for (String name : new String[] {"a-1", "a-2", "a-3", "A-4", "b-1"}) {
            daytona.registerSnapshot(DaytonaSnapshots.nameInDaytona(name), Podman.STOCK_IMAGE);
        }
        daytona.registerSnapshot("copy-of-" + DaytonaSnapshots.nameInDaytona("a-1"), Podman.STOCK_IMAGE);

        assertThat(snapshots.list("a-"))
                .extracting(Snapshots.Saved::name)
                .containsExactlyInAnyOrder("a-1", "a-2", "a-3");
    }

    @Test
    void storesAreApartOutliveTheirSandboxesAndAreDeletedOneByOne() throws Exception {
        assertThat(volumes.list("")).isEmpty();
        assertThat(daytona.calls("POST .*"))
                .as("with no volume, nothing is billed")
                .isEmpty();
        daytona.faults().on("POST /volumes").loseReply();

        for (String store : new String[] {"thread-1", "thread-2"}) {
            Sandbox sandbox = provider.create(store, FIRST, SandboxSpec.DEFAULT.withVolume(store));
            assertThat(output(
                            sandbox,
                            "cd %s; echo x >%s; ls".formatted(sandbox.volume().orElseThrow(), store)))
                    .isEqualTo(store + "\n");
            provider.destroy(store);
        }
        volumes.delete("thread-1");

        assertThat(volumes.list("thread-")).containsExactly("thread-2");
        soon().until(() -> names().isEmpty());
    }
}
