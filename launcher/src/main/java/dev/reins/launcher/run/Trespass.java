package dev.reins.launcher.run;

import dev.reins.harnesses.Signal;
import dev.reins.harnesses.policy.CommandPolicy;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Ruling;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notices a command that ran against the policy, in an agent that has no gate and is trusted to ask first. */
final class Trespass {
    static final String UNSEEN = "(a command that the agent did not show)";

    private static final int MAX_OPEN_CALLS = 1024;
    private static final int MAX_COMMAND_CHARS = 1000;

    private final CommandPolicy policy;
    /** Each open shell call, with its command if that needs leave. */
    private final Map<String, Optional<String>> needingLeave = new HashMap<>();

    private final Set<String> askedAbout = new HashSet<>();
    private @Nullable String command;

    Trespass(CommandPolicy policy) {
        this.policy = policy;
    }

    void observe(Signal signal) {
        if (signal instanceof Signal.Asked asked && askedAbout.size() < MAX_OPEN_CALLS) {
            askedAbout.add(asked.toolCallId());
        } else if (signal instanceof Signal.ToolStarted call
                && call.name().equals("shell")
                && needingLeave.size() < MAX_OPEN_CALLS) {
            String text = call.arguments().path("command").asText();
            if (text.isBlank()) {
                needingLeave.putIfAbsent(call.id(), Optional.of(UNSEEN));
            } else {
                boolean allowed = policy.decide(text) == Ruling.Decision.ALLOW;
                needingLeave.put(
                        call.id(), allowed ? Optional.empty() : Optional.of(Text.cap(text, MAX_COMMAND_CHARS)));
            }
        } else if (signal instanceof Signal.ToolEnded call) {
            Optional<String> text = Objects.requireNonNullElse(needingLeave.remove(call.id()), Optional.empty());
            if (!askedAbout.remove(call.id()) && text.isPresent() && call.outcome() != Signal.ToolOutcome.REFUSED) {
                command = text.get();
            }
        }
    }

    Optional<RunError> error() {
        return Optional.ofNullable(command)
                .map(text -> ErrorCode.PERMISSION_DENIED.error(
                        "The agent ran a command that the policy restricts, without asking first: %s\nSet the agent to ask before every command, or use a harness that Reins gates itself."
                                .formatted(text)));
    }
}
