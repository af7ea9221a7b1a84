package dev.reins.sandboxes.daytona;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Inspection;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.fixture.Podman;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class DaytonaUpkeepTest extends OnADouble {
    private final Upkeep upkeep = provider.upkeep().orElseThrow();

    @Test
    void aWarmSandboxCountsByItsBaseAndItsLabelsAreHeldAgainstTheFacts() throws Exception {
        daytona.registerSnapshot(DaytonaSnapshots.nameInDaytona("warm-1"), Podman.STOCK_IMAGE);
        provider.create("thread", FIRST, SandboxSpec.DEFAULT.withWarm("warm-1").withVolume("store"));
        String id = client.snapshot("daytona-medium").orElseThrow().id();

        assertThat(verdictUnder("daytona-medium")).isEqualTo(new Inspection.Current());
        assertThat(verdictUnder(id)).isEqualTo(new Inspection.Current());
        assertThat(verdictUnder("daytona-small")).isInstanceOf(Inspection.Stale.class);
        assertThat(upkeep.inspect("absent", SandboxSpec.DEFAULT)).isEmpty();

        daytona.relabel("thread", labels -> labels.remove(Labels.BASE));
        assertThat(verdictUnder("daytona-medium").toString()).contains("Stale", "unrecorded base");
        daytona.relabel("thread", labels -> labels.put(Labels.STORE, "other"));
        assertThat(verdictUnder("daytona-medium").toString()).contains("Doubtful", "stores/store", "stores/other");
        daytona.relabel("thread", labels -> labels.put(Labels.WARM, "warm-2"));
        assertThat(verdictUnder("daytona-medium").toString()).contains("Doubtful", "warm-1", "warm-2");
        daytona.relabel("thread", labels -> labels.remove("reins.name"));
        assertThat(verdictUnder("daytona-medium").toString()).contains("Doubtful", "not those that Reins gave it");
    }

    @Test
    void onlyARefusalThatBlamesTheHostStrandsASandbox() throws Exception {
        provider.create("thread", FIRST);
        daytona.stop("thread");
        soon().until(() -> state("thread").equals("stopped"));

        daytona.faults().on("POST /sandbox/.*/start").answer(503, "Service Unavailable");
        assertThat(upkeep.isStranded("thread")).isFalse();
        daytona.faults().on("POST /sandbox/.*/start").recoverHost();
        assertThat(upkeep.isStranded("thread")).isTrue();
        assertThat(upkeep.isStranded("thread")).isFalse();
    }

    private Inspection.Verdict verdictUnder(String snapshot) throws IOException {
        try (var other = new DaytonaProvider(account, new DaytonaSettings(snapshot, "reins", 30, PATIENCE, PATIENCE))) {
            return other.upkeep()
                    .orElseThrow()
                    .inspect("thread", SandboxSpec.DEFAULT)
                    .orElseThrow()
                    .verdict();
        }
    }
}
