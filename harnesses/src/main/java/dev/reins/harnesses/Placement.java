package dev.reins.harnesses;

import static java.util.Objects.requireNonNull;

import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent is about to run. Paths are as the agent sees them.
 *
 * @param pinned the harness's pinned executable, unless it has none or the request's command replaces it
 * @param isolated whether the sandbox confines the agent, so that it need not confine itself
 * @param gate the shell command to run as the agent's {@code PreToolUse} hook, if the policy has rules for commands
 * @param session absent for a run with no thread
 */
public record Placement(
        String workspace,
        String home,
        @Nullable String pinned,
        @Nullable Model model,
        boolean isolated,
        @Nullable String gate,
        @Nullable Session session) {
    public Placement(
            String workspace,
            String home,
            @Nullable String pinned,
            @Nullable Model model,
            boolean isolated,
            @Nullable String gate) {
        this(workspace, home, pinned, model, isolated, gate, null);
    }

    /**
     * The agent's own conversation.
     *
     * @param stored whether an earlier run began it. If not, the id is for an agent that must be told one
     * @param instructed whether it has had the request's instructions before
     */
    public record Session(String id, boolean stored, boolean instructed) {}

    /** Those that only the prompt can carry, since a resumed agent keeps the instructions that it began with. */
    public @Nullable String lateInstructions(RunRequest request) {
        return session != null && session.stored() && !session.instructed() ? request.instructions() : null;
    }

    public String prompt(RunRequest request) {
        return Prompts.after(lateInstructions(request), request);
    }

    /** The id of the conversation to continue. */
    public Optional<String> resumed() {
        return Optional.ofNullable(session).filter(Session::stored).map(Session::id);
    }

    /**
     * The model endpoint. The key itself never reaches a harness.
     *
     * @param name the model to ask for; null leaves it to the agent
     * @param servedBy the base URL behind {@code baseUrl}, which may be a key holder's
     */
    public record Model(String baseUrl, @Nullable String name, String servedBy) {
        public Model(String baseUrl, @Nullable String name) {
            this(baseUrl, name, baseUrl);
        }
    }

    /** The request's command or, if it has none, the pinned executable. */
    public List<String> program(RunRequest request) {
        return request.command().isEmpty() ? List.of(requireNonNull(pinned)) : request.command();
    }
}
