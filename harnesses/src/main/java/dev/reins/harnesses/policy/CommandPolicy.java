package dev.reins.harnesses.policy;

import dev.reins.schemas.Ruling.Decision;
import dev.reins.schemas.RunRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides what a request's policy says about a shell command. docs/policy.md gives the rules. */
public final class CommandPolicy {
    private final List<CommandPattern> allow;
    private final List<CommandPattern> ask;
    private final List<CommandPattern> deny;
    private final Decision otherwise;

    CommandPolicy(RunRequest.Policy policy) {
        allow = patterns(policy.commands().allow());
        ask = patterns(policy.commands().ask());
        deny = patterns(policy.commands().deny());
        otherwise = Decision.valueOf(policy.otherwise().toUpperCase(Locale.ROOT));
    }

    /** Empty if the request lets every command run. */
    public static Optional<CommandPolicy> of(RunRequest request) {
        return Optional.ofNullable(request.policy())
                .filter(RunRequest.Policy::restrictsCommands)
                .map(CommandPolicy::new);
    }

    /** The strictest of the decisions on the commands in the text. What cannot be read gets the strictest there is. */
    public Decision decide(String command) {
        try {
            return Invocations.in(command).stream()
                    .map(this::decide)
                    .max(Comparator.naturalOrder())
                    .orElse(Decision.ALLOW);
        } catch (Unreadable _) {
            return deny.isEmpty() && otherwise != Decision.DENY ? Decision.ASK : Decision.DENY;
        }
    }

    /** Globs for the names of the only programs that it may stop. */
    List<String> watchedPrograms() {
        return otherwise == Decision.ALLOW
                ? Stream.concat(deny.stream(), ask.stream())
                        .map(CommandPattern::program)
                        .toList()
                : List.of("*");
    }

    private Decision decide(Invocations.Invocation invocation) {
        SimpleCommand command = invocation.command();
        if (deny.stream().anyMatch(pattern -> pattern.stops(command))) {
            return Decision.DENY;
        } else if (ask.stream().anyMatch(pattern -> pattern.stops(command))) {
            return Decision.ASK;
        }
        return switch (invocation.need()) {
            case NOTHING -> Decision.ALLOW;
            case PATTERN -> allow.stream().anyMatch(pattern -> pattern.allows(command)) ? Decision.ALLOW : otherwise;
            case DEFAULT -> otherwise;
        };
    }

    private static List<CommandPattern> patterns(List<String> patterns) {
        return patterns.stream().map(CommandPattern::new).toList();
    }
}
