package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.journal.Appender;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.Sha256;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One spell of owning a run: claims it, takes it from wherever it stands to its final entry, and removes its sandbox. */
public final class RunDriver {
    private static final Logger LOG = LoggerFactory.getLogger(RunDriver.class);

    private final RunKey key;
    private final Assignment assignment;
    private final Services services;
    private final Fence fence;
    private final Wishes wishes;
    private final Thread thread;
    private volatile boolean abandoned;
    private Masker masker = Masker.NONE;

    /** @param whenOver told whether the run is finished; if not, it needs a new epoch */
    public RunDriver(RunKey key, Assignment assignment, Services services, Fence fence, Consumer<Boolean> whenOver) {
        this.key = key;
        this.assignment = assignment;
        this.services = services;
        this.fence = fence;
        this.wishes = new Wishes(assignment);
        this.thread = Thread.ofVirtual().name("run-" + key).unstarted(() -> {
            boolean finished = false;
            try {
                finished = drive();
            } finally {
                whenOver.accept(finished);
            }
        });
    }

    public void start() {
        thread.start();
    }

    public void update(Assignment latest) {
        wishes.update(latest);
    }

    /** Lets go of the run. Its sandbox works on, for the next owner. */
    public void abandon() {
        abandoned = true;
        thread.interrupt();
    }

    private boolean drive() {
        try {
            Harness harness = Harnesses.require(assignment.request().harness());
            RunLog log = claim(harness);
            if (!log.progress().ended()) {
                StatusChange outcome = conduct(log, harness);
                if (abandoned) {
                    // The interrupt may be what made it fail.
                    return false;
                }
                log.status(outcome);
                LOG.info("Run {} {}", key, outcome.status().wireName());
            }
            log.confirm();
            log.progress().place().ifPresent(this::tearDown);
            return !abandoned;
        } catch (Deposed | InterruptedException e) {
            return false;
        } catch (KafkaException e) {
            if (!abandoned) {
                LOG.warn("Run {} waits for a new epoch: {}", key, e.toString());
            }
            return false;
        }
    }

    private RunLog claim(Harness harness) {
        Appender appender = services.writer().claim(key, assignment.epoch());
        var progress = new Progress(harness);
        if (assignment.epoch() > 1) {
            appender.flush();
            JournalIndex index =
                    services.reader().lookUp(key).map(StoredRun::index).orElse(JournalIndex.NONE);
            Checkpoint end = services.reader().read(key, index, 0, progress::apply);
            if (end.epoch() > assignment.epoch()) {
                throw new Deposed();
            }
            appender.continueAfter(end.lastSeq());
            LOG.info("Took over run {} after entry {}", key, end.lastSeq());
        }
        return new RunLog(appender, progress, fence);
    }

    private StatusChange conduct(RunLog log, Harness harness) throws InterruptedException {
        Progress progress = log.progress();
        try {
            if (progress.entries() == 0) {
                log.status(StatusChange.to(RunStatus.PREPARING, null));
            }
            Credentials credentials =
                    Credentials.resolve(key.tenant(), assignment.request(), harness, services.settings());
            masker = credentials.masker();
            SandboxProvider provider = provider()
                    .orElseThrow(
                            () -> lost("no launcher with the %s provider is left".formatted(assignment.provider())));
            Sandbox sandbox = enter(provider, log);
            var run = new RunContext(
                    key,
                    assignment.request(),
                    harness,
                    credentials,
                    services,
                    sandbox,
                    provider.isolates(),
                    progress,
                    new Steps(log, sandbox, wishes, masker));
            new WorkspaceSetup(run).perform();
            new AgentStep(run).perform();
            return Outcomes.ofAgent(progress);
        } catch (Halt halt) {
            return Outcomes.halted(progress, halt.error());
        } catch (Refusal refusal) {
            return Outcomes.halted(progress, refusal.code().error(masker.mask(refusal.getMessage())));
        } catch (KafkaException | Deposed notOurs) {
            throw notOurs;
        } catch (IOException | RuntimeException e) {
            if (!abandoned) {
                LOG.error("Run {} failed in the launcher", key, e);
            }
            return Outcomes.halted(
                    progress,
                    ErrorCode.INTERNAL.error(
                            masker.mask("The launcher could not go on: %s. Its log says more.".formatted(e))));
        }
    }

    private Sandbox enter(SandboxProvider provider, RunLog log) throws IOException {
        Progress progress = log.progress();
        if (progress.place().isEmpty()) {
            log.note(new Note.Placed(provider.placeFor(Sha256.hex(key.bytes()).substring(0, 24))));
        }
        log.confirm();
        String place = progress.place().orElseThrow();
        return progress.touchedSandbox()
                ? provider.find(place).orElseThrow(() -> lost("it was removed, or its host is out of reach"))
                : provider.create(place);
    }

    private void tearDown(String place) {
        try {
            Optional<SandboxProvider> provider = provider();
            if (provider.isPresent()) {
                provider.get().destroy(place);
            }
        } catch (IOException | RuntimeException e) {
            if (!abandoned) {
                LOG.error("The sandbox of run {} could not be removed from {}", key, place, e);
            }
        }
    }

    private Optional<SandboxProvider> provider() {
        return services.settings().providers().stream()
                .filter(provider -> provider.name().equals(assignment.provider()))
                .findFirst();
    }

    private static Refusal lost(String why) {
        return new Refusal(
                ErrorCode.SANDBOX_LOST,
                "The run's sandbox is gone: %s. Submit the run again with a new runId.".formatted(why));
    }
}
