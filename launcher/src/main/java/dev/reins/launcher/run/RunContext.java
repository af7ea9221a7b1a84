package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;

/** What the steps of one run work with, once it has its sandbox. */
record RunContext(
        RunKey key,
        RunRequest request,
        Succession succession,
        Harness harness,
        Credentials credentials,
        Services services,
        SnapshotRecipe recipe,
        Sandbox sandbox,
        SandboxProvider provider,
        Progress progress,
        Steps steps) {}
