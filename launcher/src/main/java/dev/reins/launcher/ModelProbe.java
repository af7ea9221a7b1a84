package dev.reins.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.EgressFilter;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.Spool;
import dev.reins.schemas.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Asks, from inside a sandbox, whether a model's host answers. No key is sent, nor the URL's path.
 *
 * @param env the agent's, which may name a proxy
 */
public record ModelProbe(Sandbox sandbox, EgressFilter filter, URI baseUrl, Map<String, String> env) {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final int MAX_OUTPUT_BYTES = 64 * 1024;
    private static final int MAX_QUOTED_CHARS = 200;
    private static final int NO_SUCH_PROGRAM = 127;
    /** From curl: no address, no connection, timed out, handshake cut, empty reply, and reset. */
    private static final Set<Integer> CUT_OFF = Set.of(6, 7, 28, 35, 52, 56);

    public enum Reach {
        ANSWERS,
        /** The filter itself said no. */
        REFUSED,
        /** By the filter, or because the host is down. */
        CUT_OFF,
        UNKNOWN
    }

    public record Result(Reach reach, String message) {
        public boolean isBlocked() {
            return reach == Reach.REFUSED || reach == Reach.CUT_OFF;
        }
    }

    public Result ask(String jobName) throws IOException, InterruptedException {
        Job job = sandbox.job(jobName);
        String origin = "%s://%s/".formatted(baseUrl.getScheme(), baseUrl.getRawAuthority());
        job.start(new JobSpec(
                List.of("curl", "--disable", "--silent", "--show-error", "--globoff", "--max-time", "8", origin),
                env,
                Map.of(),
                new byte[0],
                false,
                List.of(),
                MAX_OUTPUT_BYTES,
                Duration.ZERO,
                Restraints.NONE));
        var printed = new ByteArrayOutputStream();
        try (Spool spool = job.follow(0, 0)) {
            Spool.Event event = spool.next(PATIENCE);
            for (; event instanceof Spool.Output output; event = spool.next(PATIENCE)) {
                printed.writeBytes(output.bytes());
            }
            return event instanceof Spool.Exited exited
                    ? judge(exited.status(), printed.toString(UTF_8))
                    : unknown("the probe did not end");
        }
    }

    private Result judge(int status, String printed) {
        if (status == NO_SUCH_PROGRAM) {
            return unknown("its image has no curl");
        }
        boolean refused = printed.contains(filter.refusal());
        if (!refused && !CUT_OFF.contains(status)) {
            return new Result(Reach.ANSWERS, "The sandbox reaches %s.".formatted(baseUrl.getRawAuthority()));
        }
        return new Result(
                refused ? Reach.REFUSED : Reach.CUT_OFF,
                "The sandbox cannot reach the model at %s (%s). %s"
                        .formatted(
                                baseUrl.getRawAuthority(),
                                Text.cap(printed.strip(), MAX_QUOTED_CHARS),
                                filter.advice()));
    }

    private Result unknown(String why) {
        return new Result(
                Reach.UNKNOWN,
                "It is not known whether the sandbox reaches %s, as %s. %s"
                        .formatted(baseUrl.getRawAuthority(), why, filter.advice()));
    }
}
