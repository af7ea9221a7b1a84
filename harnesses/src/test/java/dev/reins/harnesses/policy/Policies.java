package dev.reins.harnesses.policy;

import dev.reins.schemas.RunRequest;
import java.util.List;

final class Policies {
    private Policies() {}

    static CommandPolicy of(String otherwise, List<String> allow, List<String> ask, List<String> deny) {
        return new CommandPolicy(new RunRequest.Policy(otherwise, new RunRequest.Commands(allow, ask, deny), false));
    }

    static CommandPolicy denying(String... patterns) {
        return of("allow", List.of(), List.of(), List.of(patterns));
    }
}
