package dev.reins.harnesses;

import dev.reins.harnesses.acp.Acp;
import dev.reins.harnesses.answer.AnswerSchema;
import dev.reins.harnesses.claude.ClaudeCode;
import dev.reins.harnesses.codex.Codex;
import dev.reins.harnesses.codex.CodexAcp;
import dev.reins.harnesses.exec.Exec;
import dev.reins.harnesses.grok.Grok;
import dev.reins.schemas.Field;
import dev.reins.schemas.RunRequest;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The agents that Reins can run. */
public final class Harnesses {
    private static final List<Harness> ALL =
            List.of(new Codex(), new Grok(), new ClaudeCode(), new CodexAcp(), new Acp(), new Exec());

    private Harnesses() {}

    public static List<Harness> all() {
        return ALL;
    }

    /** Every place under HOME where one of them looks for skills. */
    public static List<String> skillsDirectories() {
        return ALL.stream()
                .flatMap(harness -> harness.skillsDirectory().stream())
                .distinct()
                .toList();
    }

    public static Optional<Harness> named(String name) {
        return ALL.stream().filter(harness -> harness.name().equals(name)).findFirst();
    }

    public static Harness require(String name) {
        return named(name)
                .orElseThrow(() -> Field.invalid(
                        "harness",
                        "must be one of " + ALL.stream().map(Harness::name).collect(Collectors.joining(", "))));
    }

    /** Refuses what can be enforced only by a sandbox that isolates. */
    public static void checkUnisolated(RunRequest request) {
        Field.unsupported("policy.readOnly", request.isReadOnly(), "on the host provider, which confines nothing");
        require(request.harness()).checkUnisolated(request);
    }

    /** Refuses a well-formed request that its harness cannot honour. */
    public static void check(RunRequest request) {
        Harness harness = require(request.harness());
        Field.unsupported(
                "workspace.skills",
                !request.workspace().skills().isEmpty()
                        && harness.skillsDirectory().isEmpty(),
                "by the %s harness".formatted(harness.name()));
        harness.check(request);
        AnswerSchema.of(request).ifPresent(AnswerSchema::check);
    }
}
