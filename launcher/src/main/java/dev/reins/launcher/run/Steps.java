package dev.reins.launcher.run;

import dev.reins.harnesses.Signal;
import dev.reins.harnesses.policy.CommandPolicy;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.schemas.RunError;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StatusChange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a run through steps, each at most once across all its owners. One that has ended is not done again. */
final class Steps {
    static final long MAX_OUTPUT_BYTES = 1L << 30;
    static final Duration STOP_GRACE = Duration.ofSeconds(5);

    private final RunLog log;
    private final Sandbox sandbox;
    private final JobNames names;
    private final Wishes wishes;
    private final Chores chores;
    private final Masker masker;
    private final RunNetwork network;

    /** Work of the launcher's own, which may be interrupted and repeated. */
    @FunctionalInterface
    interface Chore<T> {
        T run() throws IOException, InterruptedException;
    }

    @FunctionalInterface
    interface Change {
        void make() throws IOException, InterruptedException;
    }

    static JobSpec plainJob(List<String> argv, Map<String, String> env, Map<String, String> secrets) {
        return new JobSpec(
                argv, env, secrets, new byte[0], false, List.of(), MAX_OUTPUT_BYTES, STOP_GRACE, Restraints.NONE);
    }

    Steps(RunLog log, Sandbox sandbox, JobNames names, Wishes wishes, Masker masker, RunNetwork network) {
        this.log = log;
        this.sandbox = sandbox;
        this.names = names;
        this.wishes = wishes;
        this.chores = new Chores(log, wishes);
        this.masker = masker;
        this.network = network;
    }

    RunNetwork network() {
        return network;
    }

    /** A change to the sandbox's files that the launcher makes itself. */
    void change(String step, @Nullable String detail, Deadline deadline, Change change)
            throws IOException, InterruptedException {
        if (log.progress().statusOf(step).isEmpty()) {
            await(detail, deadline, () -> {
                change.make();
                return step;
            });
            log.note(new Note.Ended(step, 0));
        }
    }

    <T> T await(@Nullable String detail, Deadline deadline, Chore<T> chore) throws IOException, InterruptedException {
        return chores.await(detail, deadline, chore);
    }

    /** Runs a job to its end, or takes it over, journaling its output. Returns its exit status. */
    int job(JobPlan plan) throws IOException, InterruptedException {
        return job(plan, _ -> null);
    }

    /** As {@link #job(JobPlan)}, answering the job as it goes. */
    void agent(
            JobPlan plan,
            @Nullable CommandPolicy policy,
            @Nullable MeterWatch meter,
            Function<Signal.Cue, String> replies)
            throws IOException, InterruptedException {
        job(plan, job -> new Attendant(log, job, wishes, masker, policy, meter, replies));
    }

    private int job(JobPlan plan, Function<Job, @Nullable Attendant> attendant)
            throws IOException, InterruptedException {
        Progress progress = log.progress();
        String step = plan.step();
        if (progress.statusOf(step).isEmpty()) {
            if (progress.beganAt(step).isEmpty()) {
                if (plan.role().isCancellable()) {
                    chores.haltIfOver(plan.deadline());
                }
                if (plan.announcement() != null) {
                    log.status(plan.announcement());
                }
                log.note(new Note.Began(step));
            }
            log.confirm();
            Job job = sandbox.job(names.of(step));
            var watch = new JobWatch(
                    log, job, plan.with(network.closedByDefault(plan.spec())), wishes, masker, attendant.apply(job));
            int status = watch.startAndFollow();
            List<String> blocked = job.blockedHosts();
            if (!blocked.isEmpty()) {
                warn(RunNetwork.warning(step, blocked));
            }
            log.note(new Note.Ended(step, status));
        }
        Optional<Halt> halt = progress.stopOf(step).flatMap(Note.Stopping::halt);
        if (halt.isPresent()) {
            throw halt.get();
        }
        return progress.statusOf(step).orElseThrow();
    }

    /** From any thread: stops the agent with this error, unless its model has answered by then. */
    void object(RunError error) {
        wishes.object(error);
    }

    Optional<RunError> objection() {
        return wishes.objection();
    }

    String jobName(String step) {
        return names.of(step);
    }

    String desk(String step) {
        return sandbox.desk(names.of(step));
    }

    /** Journals what is about to be done, unless the run is over by now. */
    void intend(Note note, Deadline deadline) {
        chores.haltIfOver(deadline);
        log.note(note);
        log.confirm();
    }

    void note(Note note) {
        log.note(note);
    }

    /** Waits after the agent, unless the run is cancelled. */
    void pause(String detail, Duration length) throws InterruptedException {
        log.status(StatusChange.to(RunStatus.RUNNING, detail));
        var cancel = new CountDownLatch(1);
        wishes.onChange(() -> {
            if (wishes.cancelled()) {
                cancel.countDown();
            }
        });
        if (wishes.cancelled() || cancel.await(length.toMillis(), TimeUnit.MILLISECONDS)) {
            throw new Halt(null);
        }
    }

    /** Throws unless this is still the run's owner. */
    void confirm() {
        log.confirm();
    }

    boolean isCancelled() {
        return wishes.cancelled();
    }

    /** Adds to the warnings of the run's final entry. */
    void warn(String text) {
        log.note(new Note.Warned(masker.mask(text)));
    }
}
