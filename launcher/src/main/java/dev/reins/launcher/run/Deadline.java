package dev.reins.launcher.run;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunRequest;
import java.time.Duration;
import java.time.Instant;

/** A moment, and what the run fails with if it passes. */
record Deadline(Instant at, RunError error) {
    static Deadline total(RunRequest request, Instant startedAt) {
        Duration limit = request.limits().timeout();
        return new Deadline(
                startedAt.plus(limit),
                ErrorCode.TIMEOUT.error(
                        "The run did not finish within %d s. Raise limits.timeoutSeconds, or split the task."
                                .formatted(limit.toSeconds())));
    }

    /** For all that comes before the agent, which also counts towards the total. */
    static Deadline setup(RunRequest request, Instant startedAt) {
        Duration limit = request.limits().setup();
        return total(request, startedAt)
                .orEarlier(new Deadline(
                        startedAt.plus(limit),
                        ErrorCode.SETUP_TIMEOUT.error(
                                "The workspace was not ready within %d s. See the setup lines in the journal, or raise limits.setupSeconds."
                                        .formatted(limit.toSeconds()))));
    }

    Deadline orEarlier(Deadline other) {
        return other.at.isBefore(at) ? other : this;
    }

    boolean isDue(Instant now) {
        return !now.isBefore(at);
    }

    Duration left(Instant now) {
        return isDue(now) ? Duration.ZERO : Duration.between(now, at);
    }
}
