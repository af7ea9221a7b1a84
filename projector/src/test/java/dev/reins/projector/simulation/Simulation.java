package dev.reins.projector.simulation;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.projector.Samples;
import dev.reins.projector.scheduler.TransactionalScheduler;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.RunRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One seed's fleet, workload and faults: a stormy while, and then calm until all is at rest. */
final class Simulation {
    private static final int STORM_SECONDS = 30;
    private static final int MAX_CALM_SECONDS = 300;
    private static final Map<String, RunRequest> REQUESTS = new HashMap<>();

    private final World world;
    private final SimScheduler scheduler;
    private final SimFold fold;
    private final List<SimLauncher> launchers = new ArrayList<>();
    private int boots;

    private Simulation(World world) {
        this.world = world;
        scheduler = new SimScheduler(world);
        fold = new SimFold(world);
        world.actors.addAll(List.of(scheduler, fold, new SimReader(world), new SimReader(world)));
        int hosts = 1 + world.random.nextInt(3);
        int sites = world.any(List.of(0, 0, 0, 1, 2));
        for (int i = 2 + world.random.nextInt(3); i > 0; i--) {
            launchers.add(boot(
                    "launcher" + i,
                    "host" + (1 + i % hosts),
                    sites == 0 ? null : "site" + (1 + i % sites),
                    1 + world.random.nextInt(3)));
        }
        for (int i = 2 + world.random.nextInt(5); i > 0; i--) {
            plan("r" + i);
        }
    }

    /** Throws if a promise breaks, with the seed and its trace. Returns the runs as they ended. */
    static Collection<SimRun> run(long seed, Set<Safeguard> without) {
        try {
            return new Simulation(new World(seed, without, null)).play();
        } catch (AssertionError | RuntimeException failure) {
            List<String> trace = new ArrayList<>();
            assertThatThrownBy(() -> new Simulation(new World(seed, without, trace)).play())
                    .as("seed %d, played again for its trace", seed)
                    .hasSameClassAs(failure);
            throw new AssertionError(
                    "Seed %d. %s%n%s".formatted(seed, failure.getMessage(), String.join("\n", trace)), failure);
        }
    }

    private Collection<SimRun> play() {
        for (int step = 0; step < STORM_SECONDS * World.STEPS_A_SECOND; step++) {
            world.step();
            if (world.fault(600)) {
                strike();
            }
        }
        world.endFaults();
        for (int second = 0; !isAtRest(); second++) {
            if (second == MAX_CALM_SECONDS) {
                throw new AssertionError(world.promises.unfinished().orElse("Nothing is left: an owner is"));
            }
            for (int step = 0; step < World.STEPS_A_SECOND; step++) {
                world.step();
            }
            // So that threads expire soon.
            world.skip(Duration.ofSeconds(4));
        }
        world.promises.atRest();
        return world.runs.values();
    }

    private boolean isAtRest() {
        return world.isStill()
                && scheduler.hasCommittedAllCommands()
                && fold.isIdle()
                && world.actors.stream().noneMatch(actor -> actor instanceof SimOwner || actor instanceof SimAppender)
                && world.promises.unfinished().isEmpty();
    }

    private void plan(String runId) {
        var key = new RunKey(world.any(List.of("free", "free", "small", "large")), runId);
        String fields = world.any(List.of("", "", ", 'threadId': 't1'", ", 'threadId': 't1'", ", 'threadId': 't2'"))
                + world.any(List.of("", "", ", 'concurrencyKey': 'k'"))
                + world.any(List.of("", "", "", ", 'priority': 1", ", 'limits': {'queueSeconds': 5}"));
        RunRequest request = REQUESTS.computeIfAbsent(
                        fields,
                        _ -> Command.checked(Command.document(Samples.submit("any", fields)))
                                .request())
                .withRunId(runId);
        var run = new SimRun(key, request, 1 + world.random.nextInt(5), world.random.nextInt(8) == 0);
        world.runs.put(key, run);
        long submittedAt = world.within(STORM_SECONDS / 2);
        send(submittedAt, run, Command.submit(runId, key.tenant(), request));
        for (Command.Op op : List.of(Command.Op.CANCEL, Command.Op.ERASE)) {
            if (world.random.nextInt(4) == 0) {
                send(submittedAt + world.within(STORM_SECONDS / 2), run, Command.about(op, runId, key));
            }
        }
    }

    private void send(long when, SimRun run, Command command) {
        world.at(
                when,
                () -> world.post(() -> {
                    world.log(
                            "Command:",
                            command.op(),
                            run,
                            "thread",
                            run.request.threadId(),
                            "key",
                            run.request.concurrencyKey());
                    run.cancelSent |= command.op() == Command.Op.CANCEL;
                    world.commands.add(command);
                }));
    }

    private void strike() {
        SimLauncher launcher = world.any(launchers);
        switch (world.random.nextInt(12)) {
            case 0 -> kill(launcher);
            case 1 -> {
                if (launcher.isUp()) {
                    world.log(launcher, "says that it is leaving");
                    launcher.beat(true);
                    kill(launcher);
                }
            }
            case 2 -> launcher.freeze();
            case 3, 4, 5, 6 -> world.any(world.actors).pauseUntil(world.within(8));
            case 7 -> {
                if (world.random.nextInt(8) == 0) {
                    passTenMinutes();
                }
            }
            default -> {
                world.log("Kafka compacts");
                world.journal.compact();
                world.assignments.compact();
            }
        }
    }

    private void kill(SimLauncher launcher) {
        if (launcher.isUp()) {
            world.log(launcher, "dies");
            launcher.kill();
            Profile was = launcher.profile();
            world.at(
                    world.within(12),
                    () -> launchers.set(
                            launchers.indexOf(launcher),
                            boot(was.launcherId(), was.hostId(), was.sites().get("daytona"), was.slots())));
        }
    }

    /** Long enough for the scheduler to give up on a host whose launchers are all dead or frozen. */
    private void passTenMinutes() {
        if (world.runs.values().stream()
                .noneMatch(run -> run.assignment != null && run.assignment.reach() == Assignment.Reach.AWAY)) {
            return;
        }
        world.log("Ten minutes pass");
        for (int tick = 0; tick < TransactionalScheduler.RETURN_TICKS; tick++) {
            for (SimLauncher launcher : launchers) {
                if (tick % 3 == 0 && launcher.isUp() && !launcher.isPaused(world.time())) {
                    world.launcherMessages.add(launcher.heartbeat(false));
                }
            }
            world.launcherMessages.add(new LauncherMessage.Tick());
        }
        scheduler.drain();
    }

    /** @param site null for a provider that has none */
    private SimLauncher boot(String launcherId, String hostId, String site, int slots) {
        String bootId = launcherId + ".boot" + ++boots;
        return new SimLauncher(
                world,
                site == null
                        ? Samples.launcher(launcherId, bootId, hostId, slots)
                        : Samples.remoteLauncher(launcherId, bootId, hostId, slots, site));
    }
}
