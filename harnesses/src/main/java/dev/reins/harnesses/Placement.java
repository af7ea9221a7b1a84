package dev.reins.harnesses;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.RunRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent is about to run. Paths are as the agent sees them.
 *
 * @param pinHome the directory of the harness's pin, unless it has none or the request's command replaces it
 * @param isolated whether the sandbox confines the agent, so that it need not confine itself
 * @param gate the shell command to run as the agent's {@code PreToolUse} hook, if the policy has rules for commands
 */
public record Placement(
        String workspace,
        String home,
        @Nullable String pinHome,
        @Nullable Model model,
        boolean isolated,
        @Nullable String gate) {

    /**
     * The model endpoint. The key itself never reaches a harness.
     *
     * @param name the model to ask for; null leaves it to the agent
     */
    public record Model(String baseUrl, @Nullable String name) {}

    /** The request's command or, if it has none, the pinned executable. */
    public List<String> program(RunRequest request, Pin pin) {
        return request.command().isEmpty()
                ? List.of(requireNonNull(pinHome) + "/" + pin.executable())
                : request.command();
    }
}
