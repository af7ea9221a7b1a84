package dev.reins.cli.snapshot;

import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.DaytonaException;
import dev.reins.sandboxes.daytona.SnapshotInfo;
import dev.reins.sandboxes.daytona.Twins;
import dev.reins.sandboxes.docker.EngineImages;
import dev.reins.schemas.Entry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Releases as snapshots of a Daytona organisation. */
record DaytonaShelf(Workshop workshop, DaytonaCatalog catalog, String configured, String volume) implements Shelf {
    @Override
    public List<String> field() {
        return List.of("providers", "daytona", "snapshot");
    }

    @Override
    public String qualifier() {
        return "";
    }

    @Override
    public List<Entry> list() throws IOException {
        return catalog.containing(workshop.release().prefix()).stream()
                .flatMap(snapshot -> ReleaseName.parse(snapshot.name())
                        .map(name -> new Entry(name, SnapshotChecks.state(snapshot), snapshot.createdAt()))
                        .stream())
                .toList();
    }

    @Override
    public void requireFree(ReleaseName name) throws IOException {
        catalog.requireFree(name.toString());
    }

    @Override
    public void publish(ReleaseName name, EngineImages.Image image) throws IOException, InterruptedException {
        new DaytonaPublication(catalog, name.toString(), () -> push(name, image), workshop.progress()).run();
    }

    /** Under a fixed tag: Daytona refuses `latest`, and is reported to fail on a digest. */
    private DaytonaPublication.Pushed push(ReleaseName name, EngineImages.Image image)
            throws IOException, InterruptedException {
        DaytonaClient.PushAccess access =
                catalog.client().pushAccess(catalog.rules().region());
        String repository = access.repository() + "/" + name.prefix();
        String reference = repository + ":" + name;
        Duration deadline = workshop.release().stepDeadline();
        workshop.progress().step("Pushing " + reference);
        workshop.engine().tag(image.id(), repository, name.toString());
        String digest = workshop.engine().push(repository, name.toString(), access.login(), deadline);
        // The registry takes a while to serve what it was given.
        Optional<String> failure = catalog.rules()
                .polling()
                .until(() -> workshop.engine().tryPull(reference, access.login(), deadline), Optional::isEmpty);
        if (failure.isPresent()) {
            throw new IOException("Daytona's registry does not serve the pushed image: " + failure.get());
        }
        return new DaytonaPublication.Pushed(reference, digest);
    }

    @Override
    public List<String> faults(ReleaseName name) throws IOException {
        SnapshotInfo snapshot = catalog.named(name.toString()).orElse(null);
        if (snapshot == null) {
            return List.of("Daytona has no such snapshot. `reins snapshot list` shows those that it has.");
        }
        List<String> faults = new ArrayList<>(SnapshotChecks.readiness(snapshot));
        faults.addAll(SnapshotChecks.soundness(snapshot, catalog.rules()));
        faults.addAll(SnapshotChecks.volume(catalog.client().volumes(), volume, snapshot.organizationId()));
        for (List<String> twins : Twins.find(catalog.client())) {
            faults.add("The sandboxes %s carry the labels of one and the same. Delete or relabel each copy."
                    .formatted(String.join(" and ", twins)));
        }
        return faults;
    }

    @Override
    public void revive(ReleaseName name) throws IOException, InterruptedException {
        SnapshotInfo snapshot = catalog.named(name.toString()).orElse(null);
        if (snapshot == null
                || !snapshot.state().equals("inactive")
                || !SnapshotChecks.soundness(snapshot, catalog.rules()).isEmpty()) {
            return;
        }
        workshop.progress().step("Activating " + name);
        try {
            catalog.client().activateSnapshot(snapshot.id());
        } catch (DaytonaException e) {
            // A call whose answer was lost may have done it.
            if (catalog.named(name.toString())
                    .filter(now -> now.state().equals("inactive"))
                    .isPresent()) {
                throw e;
            }
        }
        catalog.settled(name.toString(), "inactive");
    }

    @Override
    public void close() {
        catalog.client().close();
    }
}
