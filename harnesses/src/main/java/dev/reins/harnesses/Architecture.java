package dev.reins.harnesses;

import java.util.Locale;
import java.util.Optional;

/** The processors for which harnesses are pinned. Sandboxes always run Linux. */
public enum Architecture {
    X64("x86_64", "linux-64", "/lib64/ld-linux-x86-64.so.2"),
    ARM64("aarch64", "linux-aarch64", "/lib/ld-linux-aarch64.so.1");

    private final String machine;
    private final String condaPlatform;
    private final String glibcLoader;

    Architecture(String machine, String condaPlatform, String glibcLoader) {
        this.machine = machine;
        this.condaPlatform = condaPlatform;
        this.glibcLoader = glibcLoader;
    }

    /** From any of the names that uname, npm, Docker and Java have for it. */
    public static Optional<Architecture> named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "x86_64", "x64", "amd64" -> Optional.of(X64);
            case "aarch64", "arm64" -> Optional.of(ARM64);
            default -> Optional.empty();
        };
    }

    /** The likeliest for a sandbox that has not been made yet. */
    public static Architecture ofThisMachine() {
        return named(System.getProperty("os.arch")).orElse(X64);
    }

    public String npmName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** As `uname -m` prints it on Linux. */
    public String machine() {
        return machine;
    }

    public String condaPlatform() {
        return condaPlatform;
    }

    /** What a program that is linked against glibc cannot start without. */
    public String glibcLoader() {
        return glibcLoader;
    }
}
