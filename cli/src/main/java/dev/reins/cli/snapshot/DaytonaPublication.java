package dev.reins.cli.snapshot;

import dev.reins.sandboxes.daytona.DaytonaException;
import dev.reins.sandboxes.daytona.SnapshotInfo;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Turns a pushed image into a snapshot, trying again after the one failure that is known to pass. */
record DaytonaPublication(DaytonaCatalog catalog, String name, Push push, Progress progress) {
    record Pushed(String image, String digest) {}

    @FunctionalInterface
    interface Push {
        Pushed make() throws IOException, InterruptedException;
    }

    void run() throws IOException, InterruptedException {
        DaytonaRules rules = catalog.rules();
        for (int number = 1; ; number++) {
            catalog.requireFree(name);
            Instant began = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            Pushed pushed = push.make();
            var attempt = new Attempt(name, began, pushed.digest(), rules);
            progress.step("Making the snapshot (attempt %d of at most %d)".formatted(number, rules.attempts()));
            create(pushed);
            SnapshotInfo snapshot = catalog.settled(name);
            Blocked.unlessEmpty(
                    attempt.doubts(snapshot),
                    "The snapshot %s is %s, but may not be this attempt's. It is left in place:"
                            .formatted(name, SnapshotChecks.state(snapshot)));
            if (snapshot.isActive()) {
                return;
            } else if (!attempt.mayDiscard(snapshot) || number == rules.attempts()) {
                throw new IOException(
                        "The snapshot %s ended as %s in attempt %d. It is left in place; publish again with a new run id."
                                .formatted(name, SnapshotChecks.state(snapshot), number));
            }
            discard(attempt, snapshot.id());
        }
    }

    /** A call that fails may still have made it, so only a plain refusal with no snapshot to be seen is final. */
    private void create(Pushed pushed) throws IOException {
        try {
            catalog.client()
                    .createSnapshot(
                            name,
                            pushed.image(),
                            catalog.rules().size(),
                            catalog.rules().region());
        } catch (DaytonaException e) {
            if (!e.isPassing()
                    && e.status() != HttpURLConnection.HTTP_CONFLICT
                    && catalog.named(name).isEmpty()) {
                throw e;
            }
            progress.note(e.getMessage() + ". The snapshot's state decides.");
        }
    }

    private void discard(Attempt attempt, String id) throws IOException, InterruptedException {
        progress.step("Daytona timed out. Removing the unused snapshot " + id);
        if (catalog.named(name)
                .filter(again -> again.id().equals(id) && attempt.mayDiscard(again))
                .isEmpty()) {
            throw new IOException(
                    "The snapshot %s changed after it had failed, so nothing was deleted. Publish again with a new run id."
                            .formatted(name));
        }
        catalog.client().deleteSnapshot(id);
        Optional<String> holder = catalog.rules()
                .removalPolling()
                .until(() -> catalog.named(name).map(SnapshotInfo::id), found -> !found.equals(Optional.of(id)));
        if (holder.isPresent()) {
            throw new IOException("The name %s is %s. Publish again with a new run id."
                    .formatted(
                            name,
                            holder.get().equals(id)
                                    ? "still held by the deleted snapshot"
                                    : "now held by another snapshot, which is left in place"));
        }
    }
}
