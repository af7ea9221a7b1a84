package dev.reins.launcher.run;

import dev.reins.launcher.meter.Reading;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import dev.reins.schemas.Usage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a run's meter, and keeps its key holder alive, while the agent works. */
final class MeterWatch {
    private static final Logger LOG = LoggerFactory.getLogger(MeterWatch.class);
    /** No money rides on this: it is the holder that refuses calls. */
    static final Duration INTERVAL = Duration.ofMillis(500);

    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(10);
    private static final Duration REVIVAL_INTERVAL = Duration.ofSeconds(2);

    private final RunContext run;
    private final Note.Held held;
    private Instant nextLook = Instant.MIN;
    private Instant nextRevival = Instant.MIN;
    private Instant nextReport = Instant.now().plus(REPORT_INTERVAL);

    MeterWatch(RunContext run, Note.Held held) {
        this.run = run;
        this.held = held;
    }

    /** Why the agent must be stopped, if it must. Cheap enough to ask after each piece of output. */
    Optional<RunError> look(RunLog log) throws IOException, InterruptedException {
        Instant now = Instant.now();
        if (now.isBefore(nextLook)) {
            return Optional.empty();
        }
        nextLook = now.plus(INTERVAL.dividedBy(2));
        if (now.isAfter(nextRevival) && held.holder().hasDied()) {
            revive();
        }
        Reading reading = held.pass().reading().orElse(Reading.ZERO);
        Usage usage = held.budget().usage(reading.spent());
        if (now.isAfter(nextReport)
                && reading.spent().total() > 0
                && !log.progress().metered().equals(Optional.of(usage))) {
            log.status(log.progress().status().withUsage(usage));
            nextReport = now.plus(REPORT_INTERVAL);
        }
        return held.budget().breach(reading);
    }

    private void revive() throws InterruptedException {
        try {
            new ModelAccess(run).revive(held.holder());
        } catch (IOException e) {
            LOG.warn("The key holder of run {} has died and was not started again: {}", run.key(), e.getMessage());
            nextRevival = Instant.now().plus(REVIVAL_INTERVAL);
        }
    }

    /** For an agent that has ended by itself. One whose calls were refused blames its model. */
    Optional<RunError> verdict(Deadline deadline) throws IOException {
        boolean expired = deadline.isDue(Instant.now())
                && Outcomes.ofAgent(run.progress())
                        .filter(error -> error.code().equals(ErrorCode.MODEL_AUTH.wireName()))
                        .isPresent();
        return held.pass()
                .reading()
                .flatMap(held.budget()::breach)
                .or(() -> Optional.of(deadline.error()).filter(_ -> expired));
    }

    /** Ends the run's token, and journals what was spent with it. */
    static void close(RunLog log, Note.Held held) {
        try {
            Optional<Reading> last = held.pass().revoke().map(Reading::settled);
            if (last.isEmpty()) {
                log.note(new Note.Warned(
                        "The run's meter is out of this launcher's reach, so its usage may be incomplete."));
            } else if (last.get().spent().total() > 0) {
                log.note(new Note.Metered(held.budget().usage(last.get().spent())));
                if (last.get().estimated()) {
                    log.note(
                            new Note.Warned(
                                    "The usage is in part an estimate, since a model call was cut short or came with no count."));
                }
            }
        } catch (IOException e) {
            log.note(new Note.Warned("The run's meter could not be read, so its usage may be incomplete: " + e));
        }
    }

    /** Once the final entry is stored. */
    static void discard(Note.Held held) {
        try {
            held.pass().discard();
        } catch (IOException e) {
            LOG.warn("A finished run's pass stays in {}: {}", held.directory(), e.toString());
        }
    }
}
