package dev.reins.projector.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.journal.ReaderRule;
import dev.reins.projector.Samples;
import dev.reins.projector.simulation.Progress.Note;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Checkpoint;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.LauncherMessage.Outcome;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.RunStatus;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** {@code RunDriver}, with {@code Steps}, {@code JobWatch} and {@code StandIn}, cut into steps at each call outside. */
final class SimOwner extends Actor {
    private final World world;
    private final SimLauncher launcher;
    private final SimRun run;
    private final long epoch;
    private Assignment assignment;
    private SimAppender appender;
    private Progress progress;

    private boolean abandoned;
    private Runnable next = this::claim;
    private Report report;

    /** Unwinds a step, as {@code Deposed}, an interrupt and a {@code KafkaException} do. */
    private static final class Released extends RuntimeException {
        private static final long serialVersionUID = 1;

        Released() {
            super(null, null, false, false);
        }
    }

    SimOwner(World world, SimLauncher launcher, SimRun run, Assignment assignment) {
        this.world = world;
        this.launcher = launcher;
        this.run = run;
        this.assignment = assignment;
        epoch = assignment.epoch();
    }

    long epoch() {
        return epoch;
    }

    Optional<Report> report() {
        return Optional.ofNullable(report);
    }

    void update(Assignment latest) {
        assignment = latest;
    }

    /** It notices only at its next append or wait, so it may still act on what it has confirmed. */
    void abandon() {
        abandoned = true;
    }

    void die() {
        launcher.end(this);
        if (appender != null) {
            appender.close();
        }
    }

    @Override
    void step() {
        try {
            next.run();
        } catch (Released _) {
            if (!abandoned && appender.hasFailed() && !world.has(Safeguard.NEW_EPOCH)) {
                appender.close();
                open();
                flush(this::read);
            } else {
                end(Outcome.RELEASED, null);
            }
        }
    }

    private void open() {
        appender = new SimAppender(world, run);
        progress = new Progress();
        appender.send(Entry.claim(epoch, 0));
    }

    private void claim() {
        open();
        if (epoch > 1) {
            flush(this::read);
        } else {
            next = this::finish;
        }
    }

    private void read() {
        JournalIndex index = run.index();
        Checkpoint start = index.startAfter(0);
        var rule = new ReaderRule(start);
        for (var record = world.journal.next(run, index, start.offset());
                record != null;
                record = world.journal.next(run, index, record.offset() + 1)) {
            if (world.accepts(rule, record.entry())) {
                progress.apply(record.entry());
            }
        }
        if (rule.at(0).epoch() > epoch) {
            throw new Released();
        }
        world.log(this, "takes over after entry", progress.entries);
        next = this::finish;
    }

    private void finish() {
        if (progress.ended) {
            confirm(this::tearDown);
        } else if (isReachable()) {
            conduct();
        } else if (assignment.reach() == Assignment.Reach.AWAY
                && !assignment.cancelled()
                && progress.place == null
                && inheritance() == null) {
            end(Outcome.UNPLACED, null);
        } else if (assignment.reach() == Assignment.Reach.AWAY) {
            status(RunStatus.PREPARING);
            await(() -> assignment.cancelled(), () -> halt(Note.CANCELLED));
        } else {
            halt(assignment.cancelled() ? Note.CANCELLED : Note.LOST);
        }
    }

    private void conduct() {
        if (progress.entries == 0) {
            status(RunStatus.PREPARING);
        }
        if (progress.place == null) {
            String place =
                    inheritance() != null ? inheritance().place() : launcher.root() + SimSandbox.nameFor(run.key);
            append(Entry.CONTROL, Progress.PLACED + place, false, 0);
        }
        confirm(this::enter);
    }

    private void enter() {
        boolean mustExist = progress.has(Note.BEGAN) || inheritance() != null;
        world.log(this, mustExist ? "looks for" : "makes", progress.place);
        world.promises.onEntering(launcher.ground(), progress.place);
        SimSandbox sandbox = mustExist ? world.sandboxes.get(progress.place) : SimSandbox.create(world, progress.place);
        next = sandbox == null || !sandbox.take(token()) ? () -> halt(Note.LOST) : this::work;
    }

    private void work() {
        if (progress.isHalted()) {
            conclude();
        } else if (progress.has(Note.EXITED)) {
            afterJob();
        } else if (progress.has(Note.BEGAN)) {
            confirm(this::startJob);
        } else if (assignment.cancelled()) {
            halt(Note.CANCELLED);
        } else if (run.setupFails) {
            halt(Note.SETUP_FAILED);
        } else {
            status(RunStatus.RUNNING);
            note(Note.BEGAN);
            confirm(this::startJob);
        }
    }

    private void startJob() {
        if (progress.has(Note.STOPPING)) {
            stopJob();
        } else if (!stopIfCancelled()) {
            world.log(this, "starts the agent, unless it has been");
            sandbox().ifPresent(sandbox -> sandbox.start(run));
            next = this::watch;
        }
    }

    private boolean stopIfCancelled() {
        if (!assignment.cancelled()
                || progress.has(Note.STOPPING)
                || job().filter(job -> job.exited).isPresent()) {
            return false;
        }
        note(Note.STOPPING);
        confirm(this::stopJob);
        return true;
    }

    private void stopJob() {
        world.log(this, "stops the agent");
        sandbox().ifPresent(sandbox -> sandbox.stop(run));
        next = this::watch;
    }

    private void watch() {
        check();
        if (stopIfCancelled()) {
            return;
        }
        SimSandbox.Job job = job().orElse(null);
        if (job == null) {
            halt(Note.LOST);
        } else if (progress.spoolOffset < job.printed) {
            append(Entry.STDOUT, "line " + (progress.spoolOffset + 1), false, progress.spoolOffset + 1);
        } else if (job.exited) {
            note(Note.EXITED);
            next = this::afterJob;
        }
    }

    private void afterJob() {
        if (progress.has(Note.STOPPING)) {
            halt(Note.CANCELLED);
        } else {
            conclude();
        }
    }

    private void halt(Note why) {
        if (!progress.isHalted()) {
            note(why);
        }
        next = this::conclude;
    }

    private void conclude() {
        status(progress.outcome());
        confirm(this::tearDown);
    }

    private void tearDown() {
        if (run.thread().isPresent() && progress.leavesItFit(inheritance() != null)) {
            end(
                    Outcome.FINISHED,
                    inheritance() != null
                            ? inheritance()
                            : Samples.heritage(SimSandbox.nameFor(run.key), progress.place));
        } else if (!isReachable() || progress.place == null) {
            end(Outcome.FINISHED, null);
        } else {
            // A removal that fails is left to the reaper.
            if (!world.fault(40)) {
                SimSandbox.destroy(world, this, progress.place);
            }
            next = () -> end(Outcome.FINISHED, null);
        }
    }

    private void end(Outcome outcome, Heritage heritage) {
        world.log(this, "reports", outcome);
        report = new Report(run.key, epoch, outcome, heritage);
        die();
        if (outcome != Outcome.RELEASED) {
            launcher.beat(false);
        }
    }

    private void confirm(Runnable act) {
        if (!world.has(Safeguard.CONFIRM)) {
            flush(() -> proceed(act));
            return;
        }
        flush(() -> {
            BooleanSupplier caughtUp = launcher.catchUp();
            await(caughtUp, () -> {
                if (!launcher.owns(run, epoch)) {
                    throw new Released();
                }
                proceed(act);
            });
        });
    }

    /** The worst moment for a pause, and too brief for chance alone to find often. */
    private void proceed(Runnable act) {
        next = act;
        if (world.fault(world.freezeOdds)) {
            launcher.freeze();
        }
    }

    private void flush(Runnable then) {
        await(appender::isFlushed, then);
    }

    private void await(BooleanSupplier condition, Runnable then) {
        next = () -> {
            boolean met = condition.getAsBoolean();
            check();
            if (met) {
                then.run();
            }
        };
    }

    private void check() {
        if (abandoned || appender.hasFailed()) {
            throw new Released();
        }
    }

    private void status(RunStatus status) {
        append(Entry.STATUS, status.name(), status.isFinal(), progress.spoolOffset);
    }

    private void note(Note note) {
        append(Entry.CONTROL, note.name(), false, progress.spoolOffset);
    }

    private void append(String kind, String text, boolean last, long spoolOffset) {
        check();
        var entry = new Entry(epoch, progress.entries + 1, 0, kind, text.getBytes(UTF_8), false, last, spoolOffset, 0);
        appender.send(entry);
        progress.apply(entry);
    }

    private Optional<SimSandbox> sandbox() {
        return Optional.ofNullable(world.sandboxes.get(progress.place)).filter(there -> there.obeys(token()));
    }

    private long token() {
        return ((long) assignment.lineage().turn() << 32) + epoch;
    }

    private Optional<SimSandbox.Job> job() {
        return sandbox().flatMap(sandbox -> sandbox.job(run));
    }

    private boolean isReachable() {
        return assignment.reach() == Assignment.Reach.HERE;
    }

    private Heritage inheritance() {
        return assignment.lineage().heritage();
    }

    @Override
    public String toString() {
        return "%s, for %s in epoch %d,".formatted(launcher, run, epoch);
    }
}
