package dev.reins.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.Harnesses;
import dev.reins.schemas.RunRequest;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PulseTest {
    private final Pulse pulse =
            new Pulse(new RunRequest.Limits(null, null, 120, null, null, null, null), Harnesses.require("acp"));

    @Test
    void theHandshakeKeepsItsDeadlineAcrossAQuickTakeover() {
        pulse.began(0);

        assertThat(pulse.alarm(false, Instant.ofEpochSecond(5)).orElseThrow().at())
                .isEqualTo(Instant.ofEpochSecond(120));
    }

    @Test
    void anAgentThatAnOutageKeptWaitingStillGetsTimeToAnswer() {
        pulse.began(0);

        assertThat(pulse.alarm(false, Instant.ofEpochSecond(600)).orElseThrow().at())
                .isEqualTo(Instant.ofEpochSecond(630));
    }
}
