package dev.reins.harnesses.policy;

import dev.reins.schemas.Ruling;
import dev.reins.schemas.RunRequest;
import java.util.Optional;

/** Decides what a request's policy says about a shell command. */
public final class CommandPolicy {
    private CommandPolicy() {}

    /** Empty if the request lets every command run. */
    public static Optional<CommandPolicy> of(RunRequest request) {
        return Optional.empty();
    }

    public Ruling.Decision decide(String command) {
        return Ruling.Decision.DENY;
    }
}
