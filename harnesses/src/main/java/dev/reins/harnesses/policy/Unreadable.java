package dev.reins.harnesses.policy;

/** What the text would run cannot be told from the text. */
final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_DEPTH = 24;

    Unreadable() {
        super(null, null, false, false);
    }

    static void when(boolean condition) {
        if (condition) {
            throw new Unreadable();
        }
    }

    /** One level further in. The bound keeps the stack small, and the cost linear in the text. */
    static int deeper(int depth) {
        when(depth >= MAX_DEPTH);
        return depth + 1;
    }
}
