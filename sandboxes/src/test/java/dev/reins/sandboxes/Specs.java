package dev.reins.sandboxes;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Builds the {@link JobSpec}s of tests. */
public final class Specs {
    private final List<String> argv;
    private Map<String, String> env = Map.of();
    private Map<String, String> secrets = Map.of();
    private byte[] stdin = {};
    private boolean interactive;
    private List<Path> tools = List.of();
    private long bound = 64 << 20;
    private Duration grace = Duration.ofMinutes(1);

    private Restraints restraints = Restraints.NONE;

    private Specs(List<String> argv) {
        this.argv = argv;
    }

    public static Specs command(String... argv) {
        return new Specs(List.of(argv));
    }

    public static Specs sh(String script) {
        return command("/bin/sh", "-c", script);
    }

    public Specs env(Map<String, String> value) {
        env = value;
        return this;
    }

    public Specs secrets(Map<String, String> value) {
        secrets = value;
        return this;
    }

    public Specs stdin(byte[] value) {
        stdin = value;
        return this;
    }

    public Specs interactive() {
        interactive = true;
        return this;
    }

    public Specs tools(Path... value) {
        tools = List.of(value);
        return this;
    }

    public Specs bound(long value) {
        bound = value;
        return this;
    }

    public Specs grace(Duration value) {
        grace = value;
        return this;
    }

    public Specs restraints(Restraints value) {
        restraints = value;
        return this;
    }

    /** With a desk, at {@code $DESK}, that holds the file {@code note}. */
    public Specs desk(String path) {
        return env(Map.of("DESK", path)).restraints(new Restraints(false, Map.of(), Map.of("note", "noted\n")));
    }

    public Specs reaching(Destination... allowed) {
        return restraints(new Restraints(false, Map.of(), Map.of(), false, List.of(allowed)));
    }

    public JobSpec build() {
        return new JobSpec(argv, env, secrets, stdin, interactive, tools, bound, grace, restraints);
    }
}
