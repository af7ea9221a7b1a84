package dev.reins.projector;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.reins.schemas.StatusChange;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value of the admissions topic: what the scheduler tells the fold about a run. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(Admission.Admitted.class),
    @JsonSubTypes.Type(Admission.Waiting.class),
    @JsonSubTypes.Type(Admission.EndedInQueue.class),
    @JsonSubTypes.Type(Admission.Erased.class)
})
public sealed interface Admission {
    record Admitted(
            Instant at,
            String harness,
            @Nullable String threadId,
            Map<String, String> labels,
            String fingerprint,
            @Nullable String whyWaiting)
            implements Admission {}

    /** A queued run now waits for something else. */
    record Waiting(String why) implements Admission {}

    /** The run was never assigned, so it has no journal. */
    record EndedInQueue(Instant at, StatusChange outcome) implements Admission {}

    record Erased() implements Admission {}
}
