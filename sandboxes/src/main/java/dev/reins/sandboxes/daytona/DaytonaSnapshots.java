package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.remote.Box;
import dev.reins.sandboxes.remote.RemoteSandbox;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Warm snapshots. They share a namespace with the organisation's own, so their names get a prefix. */
record DaytonaSnapshots(DaytonaClient client, Lifecycle lifecycle, String defaultSnapshot) implements Snapshots {
    private static final String PREFIX = "reins.warm.";
    private static final Duration SAVE_PATIENCE = Duration.ofMinutes(10);
    private static final Duration REMOVAL_PATIENCE = Duration.ofMinutes(1);
    /** How long a snapshot may stay unknown once its sandbox is done with it. */
    private static final Duration APPEARANCE_PATIENCE = Duration.ofSeconds(10);

    static String nameInDaytona(String name) {
        return PREFIX + name;
    }

    /** The snapshot that the spec names. It is never a warm one, which holds some tenant's files. */
    SnapshotInfo named(SandboxSpec spec) throws IOException {
        String name = Objects.requireNonNullElse(spec.snapshot(), defaultSnapshot);
        return client.snapshot(name)
                .filter(snapshot -> !snapshot.id().isEmpty() && !snapshot.name().startsWith(PREFIX))
                .orElseThrow(() -> Refusals.unknownSnapshot(name));
    }

    @Override
    public String base(SandboxSpec spec) throws IOException {
        SnapshotInfo snapshot = Refusals.explaining(() -> named(spec));
        return snapshot.id() + " " + snapshot.ref();
    }

    @Override
    public Optional<Saved> find(String name) throws IOException {
        return client.snapshot(nameInDaytona(name))
                .filter(SnapshotInfo::isActive)
                .map(DaytonaSnapshots::saved);
    }

    @Override
    public void save(String place, FencingToken token, String name) throws IOException {
        if (!makeWayFor(nameInDaytona(name))) {
            return;
        }
        String id = client.sandbox(place)
                .filter(Labels::isOurs)
                .orElseThrow(DaytonaSnapshots::gone)
                .id();
        RemoteSandbox.readyForSnapshot(new DaytonaBox(client, started(id)), place, token);
        try {
            // Daytona also saves a running container, but a stopped one is what others have found to work.
            lifecycle.stop(id);
            take(id, nameInDaytona(name));
        } finally {
            started(id);
        }
    }

    /** False if the name is another's. One that failed, or that Daytona retired for disuse, gives way. */
    private boolean makeWayFor(String name) throws IOException {
        var wait = new Wait(REMOVAL_PATIENCE);
        for (var holder = client.snapshot(name); holder.isPresent(); holder = client.snapshot(name)) {
            if (holder.get().isDead()) {
                client.deleteSnapshot(holder.get().id());
            } else if (!holder.get().state().equals("removing")) {
                return false;
            }
            wait.pauseOrGiveUp("remove the snapshot " + name);
        }
        return true;
    }

    private void take(String id, String name) throws IOException {
        try {
            client.snapshotSandbox(id, name);
        } catch (DaytonaException e) {
            // An attempt whose answer was lost, or another sandbox, may have got there first.
            if (client.snapshot(name).isEmpty() && !isSnapshotting(id)) {
                throw e;
            }
        }
        var wait = new Wait(SAVE_PATIENCE);
        while (isSnapshotting(id)) {
            wait.pauseOrGiveUp("save the sandbox");
        }
        // The sandbox returns to its old state even if nothing was saved.
        SnapshotInfo snapshot =
                Wait.until(APPEARANCE_PATIENCE, "make the snapshot " + name, () -> client.snapshot(name));
        while (!snapshot.isActive()) {
            if (snapshot.isDead()) {
                client.deleteSnapshot(snapshot.id());
                throw new IOException(
                        "Daytona could not make the snapshot %s: %s".formatted(name, snapshot.errorReason()));
            }
            wait.pauseOrGiveUp("finish the snapshot " + name);
            snapshot = client.snapshot(name)
                    .orElseThrow(
                            () -> new IOException("The snapshot %s was deleted while it was made".formatted(name)));
        }
    }

    private boolean isSnapshotting(String id) throws IOException {
        return client.sandbox(id)
                .filter(sandbox -> sandbox.state().equals("snapshotting"))
                .isPresent();
    }

    private SandboxInfo started(String id) throws IOException {
        return lifecycle.start(id).filter(SandboxInfo::isRunning).orElseThrow(DaytonaSnapshots::gone);
    }

    /** Also those that cannot be used, so that they are deleted in their turn. */
    @Override
    public List<Saved> list(String namePrefix) throws IOException {
        return client.snapshots(nameInDaytona(namePrefix)).stream()
                .filter(snapshot -> !snapshot.state().equals("removing"))
                .map(DaytonaSnapshots::saved)
                .toList();
    }

    /** Daytona does not check whether a snapshot is in use, nor say what becomes of its sandboxes. */
    @Override
    public void delete(String name) throws IOException {
        for (SandboxInfo listed : client.sandboxes(Map.of(Labels.WARM, name))) {
            if (client.sandbox(listed.id()).filter(it -> !it.isDoomed()).isPresent()) {
                return;
            }
        }
        Optional<SnapshotInfo> snapshot = client.snapshot(nameInDaytona(name));
        if (snapshot.isPresent() && !snapshot.get().state().equals("removing")) {
            client.deleteSnapshot(snapshot.get().id());
        }
    }

    private static Saved saved(SnapshotInfo snapshot) {
        return new Saved(snapshot.name().substring(PREFIX.length()), snapshot.createdAt(), snapshot.bytes());
    }

    private static Box.Gone gone() {
        return new Box.Gone("it was deleted in Daytona, or has failed there");
    }
}
