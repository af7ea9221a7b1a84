package dev.reins.gateway;

import dev.reins.schemas.RunKey;

/** Kafka or the scheduler did not answer in time, so the command may or may not take effect. */
final class Undecided extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String runId;

    Undecided(RunKey run) {
        super(
                "There is no answer yet about run %s: Kafka or the projector is down or slow. Sending the same again, with this runId, is safe."
                        .formatted(run.runId()),
                null,
                false,
                false);
        this.runId = run.runId();
    }

    String runId() {
        return runId;
    }
}
