package dev.reins.harnesses;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Usage;
import org.jspecify.annotations.Nullable;

/** What a line of an agent's output means, whichever agent printed it. */
public sealed interface Signal {
    /** Whether it is the model's doing. Before {@link Started}, an agent that converses is only retelling its history. */
    default boolean isWork() {
        return this instanceof Message
                || this instanceof Reasoning
                || this instanceof ToolStarted
                || this instanceof ToolEnded;
    }

    /**
     * The handshake is over: from here on, time is the model's.
     *
     * @param sessionId absent if the agent is in the session that it was given
     */
    record Started(@Nullable String sessionId) implements Signal {}

    /**
     * A line that needs one {@linkplain Harness#reply reply}.
     *
     * @param stage set if the conversation gets this far only once, so that a repeated line gets no second reply
     * @param allowed the decision, if the line was {@link Asked}
     */
    record Cue(JsonNode line, @Nullable String stage, boolean allowed) implements Signal {
        /** Comes before any line. */
        public static final Cue OPENING = new Cue(MissingNode.getInstance(), "opening", false);
    }

    /**
     * The agent asks leave for a tool call. Once that is decided, the line becomes a {@link Cue}.
     *
     * @param text the shell command, or else what the call is about; empty if this line does not say
     */
    record Asked(JsonNode line, String toolCallId, String text, boolean isCommand) implements Signal {}

    /** Text for the user. A {@code fragment} continues the fragments straight before it; otherwise it is whole. */
    record Message(String text, boolean fragment) implements Signal {}

    record Reasoning(String text, boolean fragment) implements Signal {}

    /** A tool call began. A shell command has the name {@code shell} and the argument {@code command}, which is empty if the agent does not show it. */
    record ToolStarted(String id, String name, JsonNode arguments) implements Signal {}

    /**
     * A tool call ended. Where the line repeats the call, a {@link ToolStarted} comes straight before, since some
     * calls are reported only once; readers ignore a start that they have seen.
     */
    record ToolEnded(String id, String output, ToolOutcome outcome) implements Signal {}

    /** What an open call has printed: the next {@code fragment} of it, or otherwise all of it so far. */
    record Printed(String id, String text, boolean fragment) implements Signal {}

    enum ToolOutcome {
        SUCCEEDED,
        FAILED,
        /** The agent's own permission system or sandbox did not let it run. */
        REFUSED
    }

    /** Something went wrong and the agent carries on, as when it retries a model call. */
    record Warning(String text) implements Signal {}

    /**
     * What the run has spent.
     *
     * @param additional whether it adds to the figure before it, which it otherwise replaces
     */
    record Spent(Usage usage, boolean additional) implements Signal {
        public Spent(Usage usage) {
            this(usage, false);
        }
    }

    /**
     * The agent's own verdict on its turn; a later one replaces it.
     *
     * @param result its last message, if it repeats that here
     */
    record Ended(@Nullable RunError error, @Nullable String result) implements Signal {
        public Ended(@Nullable RunError error) {
            this(error, null);
        }
    }
}
