package dev.reins.launcher.run;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.journal.Appender;
import dev.reins.launcher.secrets.Masker;
import dev.reins.launcher.visits.Stay;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.remote.Box;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.LauncherMessage.Outcome;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import dev.reins.schemas.StoredRun;
import dev.reins.schemas.Usage;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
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
    private final Lodging lodging;
    private final Thread thread;
    private volatile boolean abandoned;
    private volatile @Nullable Stay stay;
    private Masker masker = Masker.NONE;

    public RunDriver(RunKey key, Assignment assignment, Services services, Fence fence, Consumer<Report> whenOver) {
        this.key = key;
        this.assignment = assignment;
        this.services = services;
        this.fence = fence;
        this.wishes = new Wishes(assignment);
        this.lodging = new Lodging(key, assignment, services, wishes);
        this.thread = Thread.ofVirtual().name("run-" + key).unstarted(LogContext.of(key, () -> {
            Report report = report(Outcome.RELEASED);
            try {
                report = drive();
            } finally {
                services.snapshots().makers().release(key);
                lodging.releaseSandbox();
                whenOver.accept(report);
            }
        }));
    }

    public void start() {
        thread.start();
    }

    public void update(Assignment latest) {
        wishes.update(latest);
    }

    /** Empty until the run has entered its sandbox. */
    public Optional<Stay> stay() {
        return Optional.ofNullable(stay);
    }

    /** Lets go of the run. Its sandbox works on, for the next owner. */
    public void abandon() {
        abandoned = true;
        thread.interrupt();
    }

    private Report drive() {
        try {
            return finish(claim(Harnesses.require(assignment.request().harness())));
        } catch (Deposed | InterruptedException e) {
            return report(Outcome.RELEASED);
        } catch (KafkaException e) {
            if (!abandoned) {
                LOG.warn("Run {} waits for a new epoch: {}", key, e.toString());
            }
            return report(Outcome.RELEASED);
        }
    }

    private Report finish(RunLog log) throws InterruptedException {
        Progress progress = log.progress();
        boolean reachable = assignment.reach() == Assignment.Reach.HERE;
        if (!progress.ended()) {
            if (reachable) {
                conduct(log);
            } else if (StandIn.canMove(assignment, progress)) {
                return report(Outcome.UNPLACED);
            } else {
                StandIn.awaitVerdict(assignment, log, wishes);
            }
            ArtifactStep.dropDrafts(key, log, services.settings().artifacts().store());
            StatusChange outcome = Outcomes.last(progress, lodging.succession(log));
            log.status(outcome);
            LOG.info("Run {} {}", key, outcome.status().wireName());
        }
        log.confirm();
        progress.held().ifPresent(MeterWatch::discard);
        Succession succession = lodging.succession(log);
        Optional<Heritage> heritage = succession.bequest(services.sandboxNames().of(key));
        if (reachable && progress.place().isPresent()) {
            if (!heritage.map(Heritage::place).equals(progress.place())) {
                lodging.tearDown(progress.place().get());
            } else if (progress.touchedSandbox()) {
                lodging.discardSpools(progress.place().get());
            }
        }
        Usage usage = progress.status().usage();
        return new Report(
                key,
                assignment.epoch(),
                Outcome.FINISHED,
                heritage.orElse(null),
                succession.leavesCleanSlate(),
                usage == null ? null : usage.costUsd());
    }

    private Report report(Outcome outcome) {
        return new Report(key, assignment.epoch(), outcome, null);
    }

    private RunLog claim(Harness harness) {
        Appender appender = services.writer().claim(key, assignment.epoch());
        var progress = new Progress(assignment.request(), harness);
        if (assignment.epoch() > 1) {
            appender.flush();
            JournalIndex index =
                    services.reader().lookUp(key).map(StoredRun::index).orElse(JournalIndex.NONE);
            Checkpoint end = services.reader().read(key, index, 0, progress::apply);
            if (end.epoch() > assignment.epoch()) {
                throw new Deposed();
            } else if (end.epoch() < assignment.epoch()) {
                // A broker that wakes from a pause may still answer as the leader, with an old end of the journal.
                throw new KafkaException("The journal was served without the claim that had just been stored");
            }
            appender.continueAfter(end.lastSeq());
            LauncherMetrics.TAKEOVERS.inc();
            LOG.info("Took over run {} after entry {}", key, end.lastSeq());
        }
        return new RunLog(appender, progress, fence);
    }

    private void conduct(RunLog log) throws InterruptedException {
        Progress progress = log.progress();
        StandIn.retract(log);
        if (progress.entries() == 0) {
            log.status(StatusChange.to(RunStatus.PREPARING, null));
        }
        attempt(log, () -> {
            RunContext run = open(log);
            if (progress.beganAt(ArchiveStep.STEP).isEmpty()) {
                attempt(log, () -> perform(log, run));
            }
            ArchiveStep.save(run);
        });
        progress.held().ifPresent(held -> MeterWatch.close(log, held));
    }

    private void perform(RunLog log, RunContext run) throws IOException, InterruptedException {
        Progress progress = log.progress();
        if (progress.halted().isEmpty()) {
            attempt(log, () -> work(run));
        }
        GuardedKey.release(run);
        if (progress.beganAt(AgentStep.STEP).isPresent()) {
            PatchStep.save(run);
        }
        if (progress.halted().isEmpty()) {
            attempt(log, () -> Expectations.check(run));
        }
        ArtifactStep.keep(run);
        if (progress.halted().isEmpty()) {
            PublishStep.perform(run);
        }
    }

    private RunContext open(RunLog log) throws IOException, InterruptedException {
        Harness harness = log.progress().agent().harness();
        Credentials credentials = Credentials.resolve(key, assignment, log.progress(), services.settings());
        masker = credentials.masker();
        SandboxProvider provider = lodging.provider();
        if (log.progress().place().isEmpty()) {
            Offers.check(provider, services.settings().models(), assignment.request());
            lodging.fetchImage(provider, log);
        }
        var recipe = new SnapshotRecipe(
                key,
                assignment.request(),
                credentials,
                services,
                provider,
                lodging.spec(provider, lodging.succession(log)),
                lodging.token());
        return new WarmStart(recipe, log, wishes)
                .enter(assignment.lineage().heritage() == null, () -> context(log, harness, recipe));
    }

    private RunContext context(RunLog log, Harness harness, SnapshotRecipe recipe)
            throws IOException, InterruptedException {
        SandboxProvider provider = recipe.provider();
        Sandbox sandbox = lodging.enter(provider, log, masker);
        stay = new Stay(provider, log.progress().place().orElseThrow(), masker, false);
        return new RunContext(
                key,
                WorkspaceRoot.of(provider, sandbox).apply(assignment.request()),
                lodging.succession(log),
                harness,
                recipe.credentials(),
                services,
                recipe,
                sandbox,
                provider,
                log.progress(),
                new Steps(
                        log,
                        sandbox,
                        lodging.jobNames(),
                        wishes,
                        masker,
                        new RunNetwork(assignment.request(), provider)));
    }

    private void work(RunContext run) throws IOException, InterruptedException {
        new WorkspaceSetup(run).perform();
        new SkillSetup(run).linkDefaults();
        PublishStep.prepare(run);
        PatchStep.markStart(run);
        stay = stay().orElseThrow().asPrepared();
        new AgentStep(run).perform();
        Optional<RunError> failure = Outcomes.ofAgent(run.progress());
        if (failure.isPresent()) {
            throw new Halt(failure.get());
        }
    }

    /** Journals whatever cuts the steps short, unless something already has. */
    private void attempt(RunLog log, Steps.Change steps) throws InterruptedException {
        RunError error;
        try {
            steps.make();
            return;
        } catch (Halt halt) {
            error = halt.error();
        } catch (Refusal refusal) {
            error = refusal.code().error(masker.mask(refusal.getMessage()));
        } catch (SandboxRefusal refusal) {
            ErrorCode code = switch (refusal.kind()) {
                case INVALID -> ErrorCode.SETUP_FAILED;
                case UNSUPPORTED -> ErrorCode.UNSUPPORTED;
                case UNAVAILABLE -> ErrorCode.UNAVAILABLE;
            };
            error = code.error(masker.mask(String.valueOf(refusal.getMessage())));
        } catch (Box.Gone gone) {
            // An owner that wakes from a pause may find that its heir has finished the run.
            log.confirm();
            error = ErrorCode.SANDBOX_LOST.error(gone.getMessage() + " Submit the run again with a new runId.");
        } catch (KafkaException | Deposed notOurs) {
            throw notOurs;
        } catch (IOException | RuntimeException e) {
            if (!abandoned) {
                // An owner that wakes from a pause finds its sandbox fenced, which is no fault.
                log.confirm();
                LOG.error("Run {} failed in the launcher", key, e);
            }
            error = Outcomes.isDiskFull(e)
                    ? Outcomes.diskFull()
                    : ErrorCode.INTERNAL.error(
                            masker.mask("The launcher could not go on: %s. Its log says more.".formatted(e)));
        }
        if (abandoned) {
            // The interrupt may be what made it fail.
            throw new Deposed();
        } else if (log.progress().halted().isEmpty()) {
            log.note(new Note.Halted(error));
        }
    }
}
