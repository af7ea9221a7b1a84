package dev.reins.projector.scheduler;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows of a run id. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(Ticket.Queued.class),
    @JsonSubTypes.Type(Ticket.Assigned.class),
    @JsonSubTypes.Type(Ticket.Finished.class),
    @JsonSubTypes.Type(Ticket.Erased.class)
})
sealed interface Ticket {
    /** @param order the submit's place among all commands */
    record Queued(RunKey run, String fingerprint, RunRequest request, int requestBytes, long order, Instant deadline)
            implements Ticket {}

    /**
     * @param hostId that of the launcher that was to make its sandbox
     * @param site its provider's, on that launcher
     * @param erase whether to erase the run once it has finished
     */
    record Assigned(
            RunKey run,
            String fingerprint,
            String launcherId,
            String hostId,
            @Nullable String site,
            Assignment assignment,
            boolean erase)
            implements Ticket {

        Assigned movedTo(LauncherMessage.Profile launcher, Assignment.Reach reach) {
            return new Assigned(
                    run,
                    fingerprint,
                    launcher.launcherId(),
                    hostId,
                    site,
                    assignment.nextEpoch(launcher.bootId(), reach),
                    erase);
        }

        Assigned placedBy(LauncherMessage.Profile launcher) {
            return new Assigned(
                    run,
                    fingerprint,
                    launcherId,
                    launcher.hostId(),
                    launcher.sites().get(assignment.provider()),
                    assignment,
                    erase);
        }

        /** The launchers that can reach its sandbox. */
        Lane lane() {
            return Lane.reaching(assignment.request().pool(), assignment.provider(), hostId, site);
        }

        Assigned with(Assignment changed) {
            return new Assigned(run, fingerprint, launcherId, hostId, site, changed, erase);
        }

        Assigned toBeErased() {
            return new Assigned(run, fingerprint, launcherId, hostId, site, assignment, true);
        }
    }

    record Finished(RunKey run, String fingerprint, Instant at) implements Ticket {}

    record Erased() implements Ticket {}
}
