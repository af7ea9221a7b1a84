package dev.reins.harnesses;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.util.List;

/**
 * A Linux program fixed by the lock files under {@code pins/NAME/} on the class path.
 *
 * @param layout what npm must install, relative to the pin's directory: the program, and then any that it starts.
 *     {@code {cpu}} and {@code {machine}} stand for the architecture's names
 */
public record Pin(String name, Form form, boolean needsGlibc, List<String> layout, Architecture architecture) {
    /** What npm ships, and so what is left to do before it can run. */
    public enum Form {
        NATIVE,
        /** A native program, compressed. */
        BROTLI,
        /** A script for the Node.js that the pin's {@code conda-lock.json} fixes. */
        NODE_SCRIPT
    }

    public Pin(String name, Form form, boolean needsGlibc, List<String> layout) {
        this(name, form, needsGlibc, layout, Architecture.ofThisMachine());
    }

    public Pin on(Architecture other) {
        return new Pin(name, form, needsGlibc, layout, other);
    }

    /** For a sandbox whose `uname -m` prints this. Throws a {@link Refusal} if nothing is pinned for it. */
    public Pin on(String machine) {
        return on(
                Architecture.named(machine).orElseThrow(() -> new Refusal(ErrorCode.SETUP_FAILED, unpinned(machine))));
    }

    public String unpinned(String machine) {
        return "Reins pins no build of %s for Linux on %s. Use another harness, or name your own copy in the request's `command`."
                .formatted(name, machine);
    }

    public List<String> files() {
        return layout.stream()
                .map(path -> path.replace("{cpu}", architecture.npmName()).replace("{machine}", architecture.machine()))
                .toList();
    }

    /** The program to start, relative to the pin's directory. */
    public String executable() {
        return form == Form.NATIVE ? shipped() : "bin/" + name;
    }

    /** The program as npm ships it. */
    public String shipped() {
        return files().getFirst();
    }
}
