package dev.reins.sandboxes.daytona;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Finds sandboxes that claim to be the same one, as a fork and its source do. */
public final class Twins {
    private Twins() {}

    /** The ids of each set of live sandboxes that share an identity. The list lags, so each suspect is read by its id. */
    public static List<List<String>> find(DaytonaClient client) throws IOException {
        List<SandboxInfo> listed = client.sandboxes(Labels.EVERY_SANDBOX);
        if (listed.stream().anyMatch(sandbox -> sandbox.id().isEmpty())) {
            throw new IOException("Daytona's list of sandboxes has one with no id");
        }
        List<SandboxInfo> live = new ArrayList<>();
        for (List<String> suspects : sharingAnIdentity(listed)) {
            for (String id : suspects) {
                client.sandbox(id).filter(sandbox -> !sandbox.isDoomed()).ifPresent(live::add);
            }
        }
        return sharingAnIdentity(live);
    }

    private static List<List<String>> sharingAnIdentity(List<SandboxInfo> sandboxes) {
        return sandboxes.stream()
                .collect(Collectors.groupingBy(sandbox -> sandbox.labels().getOrDefault(Labels.NAME, sandbox.id())))
                .values()
                .stream()
                .map(group ->
                        group.stream().map(SandboxInfo::id).distinct().sorted().toList())
                .filter(ids -> ids.size() > 1)
                .toList();
    }
}
