package dev.reins.harnesses;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to start an agent.
 *
 * @param homeFiles text files by their path under the agent's HOME
 * @param etcFiles text files by their path under /etc, which only an isolating sandbox can provide
 * @param stdin all that the agent reads before the end of its input; empty if the harness {@linkplain Harness#converses
 *     converses}
 * @param keyVariable the environment variable in which it expects the model key, if it needs one
 */
public record Launch(
        List<String> argv,
        Map<String, String> env,
        Map<String, String> homeFiles,
        Map<String, String> etcFiles,
        String stdin,
        @Nullable String keyVariable) {}
