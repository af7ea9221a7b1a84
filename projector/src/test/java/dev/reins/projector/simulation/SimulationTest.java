package dev.reins.projector.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.reins.schemas.RunStatus;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** For other seeds: {@code -Dsimulation.first=N -Dsimulation.seeds=COUNT}. */
class SimulationTest {
    private static final long FIRST = Long.getLong("simulation.first", 0);
    private static final long SEEDS = Long.getLong("simulation.seeds", 2000);

    @Test
    void thePromisesHoldUnderEveryFault() {
        Set<String> met = new TreeSet<>();
        for (long seed = FIRST; seed < FIRST + SEEDS; seed++) {
            for (SimRun run : Simulation.run(seed, Set.of())) {
                Map.of(
                                "taken over thrice",
                                run.lastEpoch > 3 && run.verdict == RunStatus.SUCCEEDED,
                                "taken over from another host",
                                run.hosts.size() > 1 && run.verdict == RunStatus.SUCCEEDED,
                                "given up",
                                run.givenUp && run.progress.has(Progress.Note.LOST),
                                "stopped",
                                run.progress.has(Progress.Note.STOPPING),
                                "erased",
                                run.erased,
                                "ended in the queue",
                                run.verdict != null && run.lastEpoch == 0,
                                "a later turn",
                                run.progress.place != null && !run.progress.place.endsWith(SimSandbox.nameFor(run.key)))
                        .forEach((fate, isIts) -> {
                            if (isIts) {
                                met.add(fate);
                            }
                        });
            }
        }
        assertThat(met).as("the fates that the seeds led to").hasSize(7);
    }

    @ParameterizedTest
    @CsvSource({
        "EPOCH_CHECK, Every line once",
        "CONFIRM, The agent lives on",
        "NEW_EPOCH, The same for every reader",
        "COMPACTION_LAG, was removed before its verdict"
    })
    void aPromiseBreaksWithout(Safeguard safeguard, String broken) {
        Optional<String> failure = LongStream.range(0, 20_000)
                .mapToObj(seed -> catchThrowable(() -> Simulation.run(seed, Set.of(safeguard))))
                .filter(Objects::nonNull)
                .map(Throwable::getMessage)
                .filter(message -> message.contains(broken))
                .findFirst();

        assertThat(failure)
                .get(InstanceOfAssertFactories.STRING)
                .startsWith("Seed ")
                .contains("The scheduler gives");
    }
}
