package dev.reins.projector.simulation;

import dev.reins.projector.Admission;
import dev.reins.projector.scheduler.LimitRules;
import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.projector.scheduler.TransactionalScheduler;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.ThreadKey;
import java.time.Duration;
import java.util.Map;

/** The scheduler's Streams task: two topics in any interleaving, and transactions that may abort. */
final class SimScheduler extends Actor implements TransactionalScheduler.Output {
    static final Map<String, Integer> MAX_RUNNING = Map.of("small", 1, "large", 3);

    private final World world;
    private final TransactionalScheduler scheduler;
    private int commandsRead;
    private int messagesRead;
    private int commandsCommitted;
    private int messagesCommitted;
    private long nextTick;

    SimScheduler(World world) {
        this.world = world;
        Duration retention = world.random.nextInt(4) == 0 ? Duration.ofSeconds(10) : null;
        scheduler = new TransactionalScheduler(
                new SchedulerSettings(MAX_RUNNING, Map.of(), LimitRules.NONE, Duration.ofSeconds(15), retention), this);
    }

    @Override
    void step() {
        if (world.time() >= nextTick) {
            nextTick = world.time() + World.STEPS_A_SECOND;
            if (scheduler.needsTick(world.now())) {
                world.launcherMessages.add(new LauncherMessage.Tick());
            }
        }
        for (int left = world.random.nextInt(12); left > 0; left--) {
            readOne();
        }
        if (world.fault(400)) {
            world.log("The scheduler aborts and restarts");
            scheduler.abort();
            commandsRead = commandsCommitted;
            messagesRead = messagesCommitted;
        } else if (world.random.nextInt(4) > 0) {
            scheduler.commit();
            commandsCommitted = commandsRead;
            messagesCommitted = messagesRead;
        }
    }

    /** Reads all that waits, as it would over a long time. */
    void drain() {
        while (messagesRead < world.launcherMessages.size()) {
            readOne();
        }
    }

    boolean hasCommittedAllCommands() {
        return commandsCommitted == world.commands.size();
    }

    private void readOne() {
        if (commandsRead < world.commands.size() && world.random.nextBoolean()) {
            try {
                scheduler.onCommand(world.commands.get(commandsRead), commandsRead, world.now());
            } catch (Refusal refusal) {
                world.log("The scheduler refuses:", refusal.getMessage());
            }
            commandsRead++;
        } else if (messagesRead < world.launcherMessages.size()) {
            scheduler.onMessage(world.launcherMessages.get(messagesRead++), world.now());
        }
    }

    @Override
    public void assign(RunKey run, Assignment assignment) {
        world.assignments.append(run, assignment);
        world.promises.onAssignment(world.runs.get(run), assignment);
    }

    @Override
    public void keep(ThreadKey thread, Heritage heritage) {
        world.assignments.append(thread, heritage);
        world.promises.onHeritage(thread, heritage);
    }

    @Override
    public void announce(RunKey run, Admission admission) {
        world.admissions.add(Map.entry(run, admission));
        world.promises.onAdmission(world.runs.get(run), admission);
    }
}
