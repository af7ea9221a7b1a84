package dev.reins.cli.snapshot;

import dev.reins.sandboxes.daytona.SnapshotInfo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * One try at making a snapshot, and the judge of what is then found under its name.
 *
 * @param digest of the image that it pushed
 */
record Attempt(String name, Instant began, String digest, DaytonaRules rules) {
    /** Why the snapshot may be someone else's. */
    List<String> doubts(SnapshotInfo snapshot) {
        List<String> doubts = new ArrayList<>(SnapshotChecks.shape(snapshot, rules));
        if (!snapshot.name().equals(name)) {
            doubts.add("Its name is %s.".formatted(snapshot.name()));
        }
        if (snapshot.createdAt().isBefore(began)) {
            doubts.add("It dates from %s, and this attempt began at %s by this machine's clock."
                    .formatted(snapshot.createdAt(), began));
        }
        if (!snapshot.ref().endsWith("/daytona-%s:daytona".formatted(digest.substring(digest.indexOf(':') + 1)))) {
            doubts.add("Its image is '%s', and the pushed one has the digest %s.".formatted(snapshot.ref(), digest));
        }
        return doubts;
    }

    /** The only snapshot that is ever deleted: this attempt's own, never used, and failed by one passing fault of Daytona's. */
    boolean mayDiscard(SnapshotInfo snapshot) {
        return doubts(snapshot).isEmpty()
                && snapshot.state().equals("error")
                && snapshot.neverUsed()
                && snapshot.errorReason()
                        .matches(
                                "Job %s timed out after %dms".formatted(SnapshotChecks.UUID, rules.jobTimeoutMillis()));
    }
}
