package dev.reins.projector.fold;

import dev.reins.projector.Admission.Admitted;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to a run, as a pure fold of its admission and its status entries, in whichever order those two
 * kinds arrive.
 */
record Story(
        @Nullable Admitted admitted,
        @Nullable StatusChange latest,
        @Nullable Instant startedAt,
        @Nullable Instant runningAt,
        @Nullable Instant finishedAt) {

    static final Story BLANK = new Story(null, null, null, null, null);

    Story with(Admitted admission) {
        return new Story(admission, latest, startedAt, runningAt, finishedAt);
    }

    Story waitingFor(String why) {
        return admitted == null
                ? this
                : with(new Admitted(
                        admitted.at(),
                        admitted.harness(),
                        admitted.threadId(),
                        admitted.labels(),
                        admitted.fingerprint(),
                        why));
    }

    Story with(StatusChange change, Instant at) {
        return new Story(
                admitted,
                change.usage() == null && latest != null ? change.withUsage(latest.usage()) : change,
                startedAt == null && !change.status().isFinal() ? at : startedAt,
                runningAt == null && change.status() == RunStatus.RUNNING ? at : runningAt,
                change.status().isFinal() ? at : null);
    }

    /** Whether a client's next step may depend on the change: the run ends, asks for an approval, or has an answer. */
    boolean isAwaited(StatusChange change) {
        return change.status().isFinal()
                || change.status() == RunStatus.WAITING
                || (latest != null && latest.status() == RunStatus.WAITING);
    }

    /** Empty until the admission has arrived. */
    Optional<StoredRun> toRun(RunKey key, JournalIndex index) {
        if (admitted == null) {
            return Optional.empty();
        }
        StatusChange state = latest != null ? latest : StatusChange.to(RunStatus.QUEUED, admitted.whyWaiting());
        Map<String, Long> timings = new HashMap<>();
        time(timings, "queueMs", admitted.at(), startedAt != null ? startedAt : finishedAt);
        time(timings, "setupMs", startedAt, runningAt != null ? runningAt : finishedAt);
        time(timings, "agentMs", runningAt, finishedAt);
        var run = new Run(
                key.runId(),
                admitted.threadId(),
                state.status(),
                state.detail(),
                admitted.harness(),
                admitted.labels(),
                admitted.at(),
                startedAt,
                finishedAt,
                index.frontier().lastSeq(),
                state.exitCode(),
                state.result(),
                state.usage(),
                state.error(),
                state.approvals(),
                state.changes(),
                state.output(),
                state.published(),
                state.artifacts(),
                state.warnings(),
                timings);
        return Optional.of(new StoredRun(key.tenant(), run, admitted.fingerprint(), index));
    }

    private static void time(Map<String, Long> timings, String name, @Nullable Instant from, @Nullable Instant to) {
        if (from != null && to != null) {
            // The two ends may come from different hosts' clocks.
            timings.put(name, Math.max(0, Duration.between(from, to).toMillis()));
        }
    }
}
