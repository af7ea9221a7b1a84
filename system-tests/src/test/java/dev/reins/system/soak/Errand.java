package dev.reins.system.soak;

import dev.reins.system.fixture.Request;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * One run of the chaos soak, as the seed chose it.
 *
 * @param cancelAfter null for a run that ends by itself. One that is cancelled would never end otherwise
 */
record Errand(
        String id,
        int lines,
        int exitCode,
        boolean hasSetup,
        boolean viaTopic,
        boolean viewed,
        @Nullable Duration cancelAfter,
        @Nullable String key,
        @Nullable String thread) {
    static final int SETUP_LINES = 5;

    static Errand draw(int number, Random random) {
        int sort = random.nextInt(10);
        // Neighbours share a key or a thread, so that they meet.
        return new Errand(
                "run-" + number,
                10 + random.nextInt(50),
                random.nextInt(10) == 0 ? 3 : 0,
                sort >= 8,
                random.nextInt(3) == 0,
                random.nextInt(6) == 0,
                sort == 0 || (sort == 9 && random.nextInt(3) == 0) ? Duration.ofMillis(random.nextInt(8000)) : null,
                sort == 1 ? "key-" + number / 30 : null,
                sort == 2 ? "thread-" + number / 30 : null);
    }

    String setupJob() {
        return id + "-setup";
    }

    /** On stderr the agent lists the runs that have used its workspace. */
    Request request(Witness witness) {
        Request request = Request.shell(witness.prelude(id)
                        + "echo %s >>turns; cat turns >&2\n".formatted(id)
                        + paced(lines)
                        + (cancelAfter == null ? "exit " + exitCode : "rest 3600"))
                .with("runId", id);
        if (hasSetup) {
            request = request.with(
                    "workspace.setup",
                    List.of("bash <<'END'\n%s%sEND".formatted(witness.prelude(setupJob()), paced(SETUP_LINES))));
        }
        if (key != null) {
            request = request.with("concurrencyKey", key);
        }
        return thread == null ? request : request.with("threadId", thread);
    }

    String verdict() {
        return cancelAfter != null ? "cancelled" : exitCode == 0 ? "succeeded" : "failed";
    }

    private static String paced(int lines) {
        return "for ((i = 1; i <= %d; i++)); do say $i; rest 0.3; done\n".formatted(lines);
    }
}
