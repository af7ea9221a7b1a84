package dev.reins.launcher.run;

import java.io.IOException;

/** Saves all that the agent changed in the journal. */
final class PatchStep {
    static final String STEP = "patch";

    private PatchStep() {}

    /** Records how the workspace stands before the agent. */
    static void markStart(RunContext run) throws IOException, InterruptedException {}

    /** A failure becomes a warning: it must not hide how the run itself went. */
    static void save(RunContext run) throws IOException, InterruptedException {}
}
