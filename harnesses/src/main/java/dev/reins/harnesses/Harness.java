package dev.reins.harnesses;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Optional;

/** One kind of agent. Pure and stateless: it starts nothing and reads no file. */
public interface Harness {
    /** The request's {@code harness}. */
    String name();

    /** The executable that Reins installs for it; empty if the request brings its own. */
    Optional<Pin> pin();

    /** The model to use when the configuration names none; empty if the harness uses no model of ours. */
    Optional<Vendor> vendor();

    /** Throws a {@link Refusal} naming a field that this harness cannot honour. */
    default void check(RunRequest request) {}

    /** The same, for a sandbox that does not isolate. */
    default void checkUnisolated(RunRequest request) {}

    Launch launch(RunRequest request, Placement placement);

    /**
     * Whether stdout is a protocol whose lines {@link #read} understands and which ends in a {@link Signal.Ended}.
     * If not, the exit status alone is the verdict.
     */
    boolean speaksProtocol();

    /** What one JSON object on stdout means; nothing, if it is not understood. */
    List<Signal> read(JsonNode line);

    /** Whether stdin stays open, for a {@link #reply} to each {@link Signal.Cue}. */
    default boolean converses() {
        return false;
    }

    /** One line, without its newline. It depends on the arguments alone, since a new owner must say the same. */
    default String reply(Signal.Cue cue, RunRequest request, Placement placement) {
        throw new IllegalStateException(name() + " does not converse");
    }

    /** Whether the usage that it reports includes the earlier runs of its session. */
    default boolean countsWholeSession() {
        return false;
    }

    /** Whether its messages come as fragments, so that a secret in one may be spread over several lines. */
    default boolean streamsText() {
        return converses();
    }

    /** Whether the agent runs {@link Placement#gate} before each command. If not, it is trusted to ask. */
    default boolean isGated() {
        return false;
    }

    /** The directory under HOME in which the agent finds each skill as NAME/SKILL.md; empty if it takes none. */
    default Optional<String> skillsDirectory() {
        return Optional.empty();
    }

    /** A vendor's API, and the environment variables that usually hold its key, in order of preference. */
    record Vendor(String baseUrl, List<String> keyVariables) {}
}
