package dev.reins.harnesses;

import dev.reins.harnesses.codex.Codex;
import dev.reins.harnesses.exec.Exec;
import java.util.List;
import java.util.Optional;

/** The agents that Reins can run. */
public final class Harnesses {
    private static final List<Harness> ALL = List.of(new Codex(), new Exec());

    private Harnesses() {}

    public static List<Harness> all() {
        return ALL;
    }

    public static Optional<Harness> named(String name) {
        return ALL.stream().filter(harness -> harness.name().equals(name)).findFirst();
    }
}
