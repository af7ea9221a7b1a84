package dev.reins.harnesses;

import org.jspecify.annotations.Nullable;

/**
 * Where an agent is about to run. Paths are as the agent sees them.
 *
 * @param executable the pinned program, unless the harness has none or the request's command replaces it
 * @param isolated whether the sandbox confines the agent, so that it need not confine itself
 */
public record Placement(
        String workspace,
        String home,
        @Nullable String executable,
        @Nullable Model model,
        boolean isolated) {

    /**
     * The model endpoint. The key itself never reaches a harness.
     *
     * @param name the model to ask for; null leaves it to the agent
     */
    public record Model(String baseUrl, @Nullable String name) {}
}
