package dev.reins.sandboxes.daytona.twin;

/** An error reply. With an empty message it has no body. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    Refusal(int status, String message) {
        super(message);
        this.status = status;
    }

    static void unless(boolean condition, int status, String message) {
        if (!condition) {
            throw new Refusal(status, message);
        }
    }
}
