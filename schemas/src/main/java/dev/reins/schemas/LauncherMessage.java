package dev.reins.schemas;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value of the launchers topic. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({@JsonSubTypes.Type(LauncherMessage.Heartbeat.class), @JsonSubTypes.Type(LauncherMessage.Tick.class)})
public sealed interface LauncherMessage {
    /**
     * A launcher's whole state, so that any one may be lost or repeated.
     *
     * @param leaving whether this is its last
     */
    record Heartbeat(Profile launcher, List<Report> reports, boolean leaving) implements LauncherMessage {
        public Heartbeat {
            requireNonNull(launcher);
        }
    }

    /** The scheduler's own clock, which stands still whenever Kafka or the scheduler does. */
    record Tick() implements LauncherMessage {}

    /**
     * What a launcher is.
     *
     * @param launcherId the same for the life of its data directory
     * @param hostId equal for launchers that can reach each other's sandboxes, where a provider has no site
     * @param providers the configured ones; the first is the default
     * @param problems by provider, why it does not work there
     * @param sites by provider, what launchers on any host have in common if they reach the same sandboxes
     * @param offers by provider, what it can honour
     */
    record Profile(
            String launcherId,
            String bootId,
            String hostId,
            String pool,
            int slots,
            List<String> providers,
            Map<String, String> problems,
            Map<String, String> sites,
            Map<String, Offer> offers) {
        public Profile {
            // The scheduler skips what it cannot read, but would stop at a hole in what it has read.
            Stream.of(launcherId, bootId, hostId, pool).forEach(Objects::requireNonNull);
            if (providers.isEmpty()) {
                throw new IllegalArgumentException("A launcher has at least one provider");
            }
        }

        public Profile withProblems(Map<String, String> latest) {
            return new Profile(launcherId, bootId, hostId, pool, slots, providers, latest, sites, offers);
        }

        public Offer offerOf(String provider) {
            return offers.getOrDefault(provider, Offer.UNSTATED);
        }
    }

    /**
     * How one owner's spell of writing to one run ended.
     *
     * @param heritage what a finished run leaves to its thread
     * @param afresh whether the thread's next run counts as its first
     * @param costUsd what a finished run spent, if that is known
     */
    record Report(
            RunKey run,
            long epoch,
            Outcome outcome,
            @Nullable Heritage heritage,
            boolean afresh,
            @Nullable Double costUsd) {
        public Report {
            Stream.of(run, outcome).forEach(Objects::requireNonNull);
        }

        public Report(RunKey run, long epoch, Outcome outcome, @Nullable Heritage heritage) {
            this(run, epoch, outcome, heritage, false, null);
        }
    }

    enum Outcome {
        /** The run has its final entry, and its sandbox is removed or left to its thread. */
        FINISHED,
        /** It needs a new epoch, since a send failed. */
        RELEASED,
        /** The owner only stands in, and found that the run has no sandbox to wait for. */
        UNPLACED
    }
}
