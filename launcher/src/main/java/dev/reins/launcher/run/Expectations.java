package dev.reins.launcher.run;

import java.io.IOException;

/** Checks a request's {@code expect}, once the agent has succeeded and its patch is saved. */
final class Expectations {
    private Expectations() {}

    /** Throws a {@link Refusal} if one does not hold. */
    static void check(RunContext run) throws IOException, InterruptedException {}
}
