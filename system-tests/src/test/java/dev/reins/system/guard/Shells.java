package dev.reins.system.guard;

import static dev.reins.sandboxes.Specs.sh;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Transcript;
import java.util.UUID;

final class Shells {
    private Shells() {}

    /** What a script prints as a job of the sandbox, stdout first. */
    static String output(Sandbox sandbox, String script) throws Exception {
        return output(sandbox, sh(script));
    }

    static String output(Sandbox sandbox, Specs spec) throws Exception {
        Job job = sandbox.job(UUID.randomUUID().toString());
        job.start(spec.build());
        Transcript transcript = Transcript.toEnd(job);
        return transcript.stdout() + transcript.stderr();
    }
}
