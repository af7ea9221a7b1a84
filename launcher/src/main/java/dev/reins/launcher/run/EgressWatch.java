package dev.reins.launcher.run;

import dev.reins.launcher.ModelProbe;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.RunError;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether the provider keeps an agent from its model. Agents report that as an outage or a bad key, or retry
 * without a word. Nothing is probed for an agent whose model answers in time.
 */
final class EgressWatch {
    private static final Logger LOG = LoggerFactory.getLogger(EgressWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);
    /** A host that is only restarting gets this many intervals to come back. */
    private static final int STRIKES = 3;

    private static final Set<String> MODEL_ERRORS =
            Set.of(ErrorCode.MODEL_UNAVAILABLE.wireName(), ErrorCode.MODEL_AUTH.wireName());

    private final RunContext run;
    private final ModelProbe probe;
    private final CountDownLatch over = new CountDownLatch(1);

    EgressWatch(RunContext run, ModelProbe probe) {
        this.run = run;
        this.probe = probe;
    }

    /** Runs the agent. If it fails, or gets nowhere, for want of its model's host, the run's error says so. */
    void during(Steps.Change agent) throws IOException, InterruptedException {
        Thread watcher = Thread.startVirtualThread(LogContext.inherited(this::watch));
        try {
            agent.make();
        } catch (Halt halt) {
            // With a job unended the sandbox is lost, and nothing more can run in it.
            throw run.progress().hasUnendedJob() || run.steps().objection().isPresent() ? halt : explained(halt);
        } finally {
            over.countDown();
            watcher.join(INTERVAL);
        }
        Optional<RunError> failure = Outcomes.ofAgent(run.progress());
        if (failure.isPresent()) {
            throw explained(new Halt(failure.get()));
        }
    }

    private void watch() {
        try {
            for (int strike = 1; !over.await(INTERVAL.toMillis(), TimeUnit.MILLISECONDS) && !hasAnswered(); strike++) {
                Optional<ModelProbe.Result> block = block();
                if (block.isEmpty()) {
                    return;
                } else if (strike == STRIKES || block.get().reach() == ModelProbe.Reach.REFUSED) {
                    run.steps().object(error(block.get().message()));
                    return;
                }
            }
        } catch (InterruptedException _) {
            // The launcher is stopping.
        }
    }

    private Halt explained(Halt halt) throws InterruptedException {
        RunError failure = halt.error();
        if (failure == null || (hasAnswered() && !MODEL_ERRORS.contains(failure.code()))) {
            return halt;
        }
        return block().map(block -> new Halt(error("%s\nThe agent ended with %s: %s"
                        .formatted(block.message(), failure.code(), failure.message()))))
                .orElse(halt);
    }

    private Optional<ModelProbe.Result> block() throws InterruptedException {
        try {
            return Optional.of(probe.ask(run.steps().jobName("reach-" + UUID.randomUUID())))
                    .filter(ModelProbe.Result::isBlocked);
        } catch (IOException e) {
            LOG.warn("Cannot tell whether run {} reaches its model: {}", run.key(), e.toString());
            return Optional.empty();
        }
    }

    private boolean hasAnswered() {
        return run.progress().agent().session().modelHasAnswered();
    }

    private RunError error(String message) {
        return ErrorCode.MODEL_UNAVAILABLE.error(run.credentials().masker().mask(message));
    }
}
