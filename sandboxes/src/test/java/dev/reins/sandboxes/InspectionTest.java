package dev.reins.sandboxes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Inspection.Current;
import dev.reins.sandboxes.Inspection.Doubtful;
import dev.reins.sandboxes.Inspection.Makeup;
import dev.reins.sandboxes.Inspection.Stale;
import dev.reins.sandboxes.Upkeep.Surroundings;
import java.util.List;
import org.junit.jupiter.api.Test;

class InspectionTest {
    private static final Makeup MADE = new Makeup("warm", "store");

    @Test
    void aSandboxIsStaleWheneverItsBaseIsNotTheConfiguredOne() {
        assertThat(sound("v2", "v2").verdict()).isEqualTo(new Current());
        assertThat(sound("v1", "v2").verdict())
                .isEqualTo(new Stale("it began from v1, and the configuration names v2"));
        assertThat(sound("v2", "v1").verdict()).isInstanceOf(Stale.class);
        assertThat(sound(null, "v1").verdict()).isInstanceOf(Stale.class);
    }

    @Test
    void oneWhoseRequestNamedItsBaseIsNeverStale() {
        assertThat(sound("own", null).verdict()).isEqualTo(new Current());
        assertThat(sound(null, null).verdict()).isEqualTo(new Current());
    }

    @Test
    void labelsThatDisagreeWithTheFactsRaiseDoubtWhateverTheBase() {
        for (String wanted : new String[] {"v1", "v2", null}) {
            assertThat(List.of(
                            new Inspection(false, "v1", wanted, MADE, MADE),
                            new Inspection(true, "v1", wanted, new Makeup("other", "store"), MADE),
                            new Inspection(true, "v1", wanted, new Makeup("warm", "other"), MADE),
                            new Inspection(true, "v1", wanted, new Makeup("warm", Makeup.NO_MOUNT), MADE)))
                    .allMatch(inspection -> inspection.verdict() instanceof Doubtful);
        }
    }

    @Test
    void aTwinAFaultyStoreOrAnotherMountStandsInTheWayOfAReplacement() {
        Inspection stale = sound("v1", "v2");

        assertThat(stale.obstacleIn(new Surroundings(List.of(), "store", null))).isEmpty();
        assertThat(stale.obstacleIn(new Surroundings(List.of("copy"), "store", null)))
                .contains("its labels are also on copy");
        assertThat(stale.obstacleIn(new Surroundings(List.of(), "store", "it is broken")))
                .contains("it is broken");
        assertThat(stale.obstacleIn(new Surroundings(List.of(), "other", null)))
                .contains("it mounts store, but a new one would mount other");
    }

    private static Inspection sound(String base, String wanted) {
        return new Inspection(true, base, wanted, MADE, MADE);
    }
}
