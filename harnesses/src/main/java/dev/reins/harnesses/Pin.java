package dev.reins.harnesses;

/**
 * A program fixed by the lock files under {@code pins/NAME/} on the class path.
 *
 * @param shipped the file that npm installs for this machine's architecture, relative to the pin's directory
 */
public record Pin(String name, Form form, String shipped) {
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
        return form == Form.NATIVE ? shipped : "bin/" + name;
    }
}
