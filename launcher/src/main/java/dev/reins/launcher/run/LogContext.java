package dev.reins.launcher.run;

import dev.reins.schemas.RunKey;
import java.util.Map;
import org.slf4j.MDC;

/** Names the run in all that its threads log, libraries included. Each task must have a thread to itself. */
final class LogContext {
    private LogContext() {}

    static Runnable of(RunKey run, Runnable task) {
        return () -> {
            MDC.put("tenant", run.tenant());
            MDC.put("runId", run.runId());
            task.run();
        };
    }

    /** For a thread that one of the run's threads starts. */
    static Runnable inherited(Runnable task) {
        Map<String, String> context = MDC.getCopyOfContextMap();
        return () -> {
            MDC.setContextMap(context);
            task.run();
        };
    }
}
