package dev.reins.cli.snapshot;

import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.SnapshotInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** What Daytona's records must say of a release. Each check gives its faults. */
final class SnapshotChecks {
    static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    private SnapshotChecks() {}

    static boolean isUnderWay(SnapshotInfo snapshot) {
        return List.of("pending", "building", "pulling").contains(snapshot.state());
    }

    static String state(SnapshotInfo snapshot) {
        return snapshot.state() + (snapshot.errorReason().isEmpty() ? "" : " (" + snapshot.errorReason() + ")");
    }

    static List<String> shape(SnapshotInfo snapshot, DaytonaRules rules) {
        List<String> faults = new ArrayList<>();
        if (!snapshot.id().matches(UUID)) {
            faults.add("Its id '%s' is not a UUID.".formatted(snapshot.id()));
        }
        if (!snapshot.size().equals(rules.size())) {
            faults.add("It has %s, and release.daytona says %s.".formatted(snapshot.size(), rules.size()));
        }
        if (!snapshot.regions().equals(List.of(rules.region()))) {
            faults.add("Its regions are %s, and release.daytona.region is %s."
                    .formatted(snapshot.regions(), rules.region()));
        }
        return faults;
    }

    /** All but its state. */
    static List<String> soundness(SnapshotInfo snapshot, DaytonaRules rules) {
        List<String> faults = new ArrayList<>(shape(snapshot, rules));
        if (!snapshot.organizationId().matches(UUID)) {
            faults.add("Its organisation's id '%s' is not a UUID.".formatted(snapshot.organizationId()));
        }
        if (!snapshot.ref().matches("\\S+/daytona-[0-9a-f]{64}:daytona")) {
            faults.add("Its image reference '%s' is not of Daytona's form.".formatted(snapshot.ref()));
        }
        if (snapshot.validationSkipped()) {
            faults.add("Daytona skipped its validation.");
        }
        return faults;
    }

    static List<String> readiness(SnapshotInfo snapshot) {
        return snapshot.isActive() && snapshot.errorReason().isEmpty()
                ? List.of()
                : List.of("Its state is %s.%s"
                        .formatted(
                                state(snapshot),
                                snapshot.state().equals("inactive")
                                        ? " `reins snapshot rollback` activates it again."
                                        : ""));
    }

    static List<String> volume(List<DaytonaClient.VolumeInfo> all, String name, String organizationId) {
        List<DaytonaClient.VolumeInfo> named =
                all.stream().filter(volume -> volume.name().equals(name)).toList();
        if (named.isEmpty()) {
            return List.of(
                    "There is no volume %s for threads' files. Check providers.daytona.volume or, in a new organisation, create it in Daytona's dashboard."
                            .formatted(name));
        } else if (named.size() > 1) {
            return List.of("%d volumes are named %s.".formatted(named.size(), name));
        }
        DaytonaClient.VolumeInfo volume = named.getFirst();
        if (!volume.id().matches(UUID) || !volume.organizationId().equals(organizationId)) {
            return List.of(
                    "The volume %s has a malformed id, or is not of the snapshot's organisation.".formatted(name));
        }
        return volume.state().equals("ready") && volume.errorReason().isEmpty()
                ? List.of()
                : List.of("The volume %s is not ready: %s"
                        .formatted(name, (volume.state() + " " + volume.errorReason()).strip()));
    }
}
