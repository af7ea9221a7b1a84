package dev.reins.sandboxes.daytona;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A sandbox as Daytona describes it. Text that Daytona left out is empty.
 *
 * @param state one of Daytona's words, which it adds to
 * @param mounts empty in a list, whatever is mounted
 */
public record SandboxInfo(
        String id,
        String name,
        String snapshot,
        String state,
        String desiredState,
        String errorReason,
        boolean recoverable,
        Map<String, String> labels,
        List<Mount> mounts,
        String toolboxProxyUrl,
        Firewall firewall) {

    public record Mount(String volumeId, String mountPath, String subpath) {}

    static SandboxInfo of(JsonNode json) {
        return new SandboxInfo(
                json.path("id").asText(""),
                json.path("name").asText(""),
                json.path("snapshot").asText(""),
                json.path("state").asText(""),
                json.path("desiredState").asText(""),
                json.path("errorReason").asText(""),
                json.path("recoverable").asBoolean(),
                json.path("labels")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, label -> label.getValue().asText())),
                json.path("volumes")
                        .valueStream()
                        .map(mount -> new Mount(
                                mount.path("volumeId").asText(""),
                                mount.path("mountPath").asText(""),
                                mount.path("subpath").asText("")))
                        .toList(),
                json.path("toolboxProxyUrl").asText(""),
                Firewall.of(json));
    }

    /** Started, and not on its way to anything else. */
    public boolean isRunning() {
        return state.equals("started") && (desiredState.isEmpty() || desiredState.equals("started"));
    }

    /** In a state from which it can be started. */
    public boolean isAtRest() {
        return List.of("stopped", "archived", "archiving", "paused").contains(state);
    }

    public boolean hasFailed() {
        return state.equals("error") || state.equals("build_failed");
    }

    public boolean isDoomed() {
        return state.startsWith("destroy") || desiredState.equals("destroyed");
    }
}
