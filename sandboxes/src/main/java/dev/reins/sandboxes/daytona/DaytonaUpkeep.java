package dev.reins.sandboxes.daytona;

import static java.util.Objects.requireNonNull;

import dev.reins.sandboxes.Inspection;
import dev.reins.sandboxes.Inspection.Makeup;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Upkeep;
import dev.reins.sandboxes.Upkeep.Surroundings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Anyone in the organisation can change a sandbox's labels, so they are held against what Daytona says of it. */
record DaytonaUpkeep(DaytonaClient client, DaytonaSnapshots snapshots, DaytonaSettings settings) implements Upkeep {
    @Override
    public String configuredBase() {
        return settings.snapshot();
    }

    @Override
    public Optional<Inspection> inspect(String place, SandboxSpec spec) throws IOException {
        return Refusals.explaining(() -> {
            SandboxInfo sandbox =
                    client.sandbox(place).filter(it -> !it.isDoomed()).orElse(null);
            if (sandbox == null) {
                return Optional.empty();
            }
            Map<String, String> labels = sandbox.labels();
            String warm = labels.get(Labels.WARM);
            String base = labels.getOrDefault(Labels.BASE, warm == null ? sandbox.snapshot() : null);
            String source = warm == null ? requireNonNull(base) : DaytonaSnapshots.nameInDaytona(warm);
            String store = labels.get(Labels.STORE);
            List<SandboxInfo.Mount> labelled = store == null
                    ? sandbox.mounts()
                    : List.of(DaytonaVolumes.mountOf(labels.getOrDefault(Labels.VOLUME, ""), store));
            return Optional.of(new Inspection(
                    Labels.isOurs(sandbox),
                    base,
                    spec.snapshot() == null ? wantedInPlaceOf(base) : null,
                    new Makeup(sandbox.snapshot(), describe(sandbox.mounts())),
                    new Makeup(source, describe(labelled))));
        });
    }

    /** The configuration may give a snapshot's id, where a sandbox has its name. */
    private String wantedInPlaceOf(@Nullable String base) throws IOException {
        return configuredBase().equals(base)
                ? configuredBase()
                : snapshots.named(SandboxSpec.DEFAULT).name();
    }

    @Override
    public boolean isStranded(String place) throws IOException {
        Optional<SandboxInfo> sandbox =
                Refusals.explaining(() -> client.sandbox(place)).filter(it -> Labels.isOurs(it) && it.isAtRest());
        try {
            if (sandbox.isPresent()) {
                client.startOnce(sandbox.get().id());
            }
            return false;
        } catch (DaytonaException e) {
            // Any other failure may be an outage of all Daytona, which the ordinary start sits out.
            return e.status() == 503 && e.says("host recovers");
        }
    }

    @Override
    public Surroundings survey(String place, String store) throws IOException {
        return Refusals.explaining(() -> {
            List<String> twins = twinsOf(place);
            DaytonaClient.VolumeInfo volume = client.volume(settings.volume()).orElse(null);
            if (volume == null) {
                return new Surroundings(
                        twins,
                        Makeup.NO_MOUNT,
                        "providers.daytona.volume names %s, which does not exist".formatted(settings.volume()));
            }
            return new Surroundings(
                    twins,
                    describe(List.of(DaytonaVolumes.mountOf(volume.id(), store))),
                    volume.state().equals("ready")
                            ? null
                            : "the volume %s is in the state %s%s"
                                    .formatted(
                                            settings.volume(),
                                            volume.state(),
                                            volume.errorReason().isEmpty() ? "" : " (" + volume.errorReason() + ")"));
        });
    }

    /** Each is confirmed by its id, since the list also shows sandboxes that are gone. */
    private List<String> twinsOf(String place) throws IOException {
        List<String> twins = new ArrayList<>();
        for (SandboxInfo listed : client.sandboxes(Labels.identity(place))) {
            client.sandbox(listed.id())
                    .filter(it -> !it.isDoomed() && !it.name().equals(place))
                    .ifPresent(it -> twins.add(it.name()));
        }
        return twins;
    }

    private static String describe(List<SandboxInfo.Mount> mounts) {
        return mounts.isEmpty()
                ? Makeup.NO_MOUNT
                : mounts.stream()
                        .map(it -> "%s of the volume %s at %s".formatted(it.subpath(), it.volumeId(), it.mountPath()))
                        .collect(Collectors.joining(" and "));
    }
}
