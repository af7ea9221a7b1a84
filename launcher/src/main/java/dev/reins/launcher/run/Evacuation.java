package dev.reins.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Spool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The outcome of archiving a sandbox that is about to be replaced, in which files may have been changed since its last
 * run. The job is no step of the run, which has no place yet. It only adds to the store, and an heir attaches to it.
 */
sealed interface Evacuation {
    String JOB = "evacuate";

    /** Nothing was left out that cannot be rebuilt, and it was read back. */
    record Whole(String sha256) implements Evacuation {}

    record Failed(String why) implements Evacuation {}

    /** The caller bounds the time. */
    static Evacuation by(Job job, JobSpec spec) throws InterruptedException {
        var said = new ByteArrayOutputStream();
        try {
            job.start(spec);
            try (Spool spool = job.follow(0, 0)) {
                while (true) {
                    switch (spool.next(Duration.ofSeconds(10))) {
                        case Spool.Output output
                        when said.size() < Spool.MAX_OUTPUT_BYTES -> said.writeBytes(output.bytes());
                        case Spool.Exited exited -> {
                            return of(exited.status(), said.toString(UTF_8).strip());
                        }
                        case Spool.Lost lost -> {
                            return new Failed(lost.cause());
                        }
                        case Spool.Output _, Spool.Quiet _, Spool.Question _ -> {}
                    }
                }
            }
        } catch (IOException e) {
            return new Failed(String.valueOf(e.getMessage()));
        }
    }

    private static Evacuation of(int status, String said) {
        Optional<String> checksum = ArchiveStep.checksumIn(said).filter(_ -> status == 0);
        if (checksum.isEmpty()) {
            return new Failed("Its job ended with exit status %d.\n%s".formatted(status, said));
        }
        List<String> leftOut = Scripts.warningsIn(said);
        return leftOut.isEmpty() ? new Whole(checksum.get()) : new Failed(String.join(" ", leftOut));
    }
}
