package dev.reins.launcher.run;

import dev.reins.launcher.SandboxNames;
import dev.reins.launcher.snapshots.Makers;
import dev.reins.launcher.snapshots.SnapshotKeeper;
import dev.reins.launcher.snapshots.SnapshotName;
import dev.reins.sandboxes.Upkeep;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Places a run in a sandbox made from a snapshot, if there is one that proves current, and otherwise in an empty one
 * from which it makes the snapshot. Each try has a place of its own, since a place that was given up is never used again.
 */
final class WarmStart {
    private static final Logger LOG = LoggerFactory.getLogger(WarmStart.class);
    private static final String STEP = "warm";
    private static final Duration CHECK_PATIENCE = Duration.ofMinutes(2);

    /** The statuses of {@code settle.sh}, which runs for a snapshot that is current. */
    private static final int MARKED = 0;

    private static final int UNMARKED = 10;

    private final SnapshotRecipe recipe;
    private final SandboxNames names;
    private final RunLog log;
    private final Progress progress;
    private final Wishes wishes;
    private boolean waited;

    WarmStart(SnapshotRecipe recipe, RunLog log, Wishes wishes) {
        this.recipe = recipe;
        this.names = recipe.services().sandboxNames();
        this.log = log;
        this.progress = log.progress();
        this.wishes = wishes;
    }

    /** Whether the sandbox began with the outcome of the run's setup. */
    static boolean succeeded(Progress progress) {
        return progress.stopOf(STEP).isEmpty()
                && progress.statusOf(STEP)
                        .filter(status -> status == MARKED || status == UNMARKED)
                        .isPresent();
    }

    /** Whether it also began with the record from which the patch is made. */
    static boolean isMarked(Progress progress) {
        return succeeded(progress) && progress.statusOf(STEP).equals(Optional.of(MARKED));
    }

    /**
     * @param isNew whether the run has no earlier one's files to carry on with
     * @param entrance enters the journaled place, or the usual one if there is none
     */
    RunContext enter(boolean isNew, Steps.Chore<RunContext> entrance) throws IOException, InterruptedException {
        if (isNew && progress.place().isEmpty() && progress.halted().isEmpty() && recipe.isWorthwhile()) {
            place();
        }
        while (progress.warmFrom().isPresent()
                && !succeeded(progress)
                && progress.halted().isEmpty()) {
            Optional<RunContext> run = attempt(entrance);
            if (run.isPresent()) {
                return run.get();
            }
            String givenUp = progress.place().orElseThrow();
            place();
            log.confirm();
            recipe.services().retryTeardown().accept(recipe.provider(), givenUp);
        }
        return entrance.run();
    }

    private Optional<RunContext> attempt(Steps.Chore<RunContext> entrance) throws InterruptedException {
        try {
            RunContext run = entrance.run();
            var deadline = new Deadline(
                            progress.beganAt(STEP).orElseGet(Instant::now).plus(CHECK_PATIENCE),
                            ErrorCode.SETUP_TIMEOUT.error("The snapshot could not be checked in time."))
                    .orEarlier(Deadline.setup(recipe.request(), progress.startedAt()));
            run.steps()
                    .job(new JobPlan(
                            STEP,
                            JobPlan.Role.SETUP,
                            preparing("Starting from the snapshot of an earlier setup"),
                            recipe.resumption(),
                            deadline));
            return Optional.of(run).filter(_ -> succeeded(progress));
        } catch (Halt halt) {
            if (halt.error() == null) {
                throw halt;
            }
            return failed(halt.error().message());
        } catch (IOException | Refusal e) {
            return failed(e.toString());
        }
    }

    private void place() throws InterruptedException {

        Choice choice = choose().orElse(new Choice(null, null));
        if (choice.saveAs() == null) {
            recipe.services().snapshots().makers().release(recipe.key());
        }
        log.note(new Note.Placed(
                recipe.provider()
                        .placeFor(
                                choice.from() == null
                                        ? names.of(recipe.key())
                                        : names.warm(recipe.key())
                                                .get(progress.triedSnapshots().size())),
                choice.from(),
                choice.saveAs(),
                recipe.provider().upkeep().map(Upkeep::configuredBase).orElse(null),
                null));
    }

    private record Choice(@Nullable String from, @Nullable String saveAs) {}

    private Optional<Choice> choose() throws InterruptedException {
        Makers makers = recipe.services().snapshots().makers();
        try {
            while (true) {
                SnapshotName first = recipe.name();
                Choice choice = look(first);
                if (choice.from() != null) {
                    return Optional.of(choice);
                }
                Optional<CompletableFuture<?>> maker = makers.claim(first, recipe.key());
                if (maker.isEmpty() || waited) {
                    // A maker may have finished between the look and the claim.
                    return Optional.of(look(first));
                }
                await(maker.get());
            }
        } catch (IOException | Refusal e) {
            return failed(recipe.credentials().masker().mask(e.toString()));
        }
    }

    private Choice look(SnapshotName first) throws IOException {
        Optional<SnapshotName> latest = SnapshotKeeper.latest(recipe.snapshots(), first);
        return latest.isPresent() && isWorthTrying(latest.get().toString())
                ? new Choice(latest.get().toString(), null)
                : new Choice(null, latest.map(SnapshotName::next).orElse(first).toString());
    }

    private boolean isWorthTrying(String name) throws IOException {
        return progress.triedSnapshots().size() < names.warm(recipe.key()).size()
                && !progress.triedSnapshots().contains(name)
                && recipe.snapshots()
                        .find(name)
                        .filter(saved ->
                                recipe.services().settings().snapshots().allows(saved, Instant.now()))
                        .isPresent();
    }

    /** A run waits out one other's attempt, and for no longer than its own could take. */
    private void await(CompletableFuture<?> maker) throws InterruptedException {
        waited = true;
        log.status(preparing("Waiting for another run to finish the same setup"));
        var changed = new Semaphore(0);
        wishes.onChange(changed::release);
        var _ = maker.thenRun(changed::release);
        Deadline deadline = Deadline.setup(recipe.request(), progress.startedAt());
        while (!maker.isDone() && !wishes.cancelled() && !deadline.isDue(Instant.now())) {
            var _ = changed.tryAcquire(deadline.left(Instant.now()).toNanos(), TimeUnit.NANOSECONDS);
        }
        if (wishes.cancelled()) {
            throw new Halt(null);
        }
    }

    private <T> Optional<T> failed(String why) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        LOG.warn("Run {} goes on without a snapshot: {}", recipe.key(), why);
        return Optional.empty();
    }

    private static StatusChange preparing(String detail) {
        return StatusChange.to(RunStatus.PREPARING, detail);
    }
}
