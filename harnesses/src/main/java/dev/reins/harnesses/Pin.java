package dev.reins.harnesses;

import java.util.List;

/**
 * A program fixed by the lock files under {@code pins/NAME/} on the class path.
 *
 * @param files what npm must install for this machine's architecture, relative to the pin's directory: the program,
 *     and then any that it starts
 */
public record Pin(String name, Form form, List<String> files) {
    /** What npm ships, and so what is left to do before it can run. */
    public enum Form {
        NATIVE,
        /** A native program, compressed. */
        BROTLI,
        /** A script for the Node.js that the pin's {@code conda-lock.json} fixes. */
        NODE_SCRIPT
    }

    /** The program to start, relative to the pin's directory. */
    public String executable() {
        return form == Form.NATIVE ? shipped() : "bin/" + name;
    }

    /** The program as npm ships it. */
    public String shipped() {
        return files.getFirst();
    }
}
