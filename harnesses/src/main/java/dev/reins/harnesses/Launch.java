package dev.reins.harnesses;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to start an agent.
 *
 * @param homeFiles text files by their path under the agent's HOME
 * @param stdin all that the agent reads before the end of its input
 * @param keyVariable the environment variable in which it expects the model key, if it needs one
 */
public record Launch(
        List<String> argv,
        Map<String, String> env,
        Map<String, String> homeFiles,
        String stdin,
        @Nullable String keyVariable) {}
