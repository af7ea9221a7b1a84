package dev.reins.projector.simulation;

import dev.reins.schemas.RunKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A sandbox and its agents, which work on whatever happens to the launchers. Its place is host/launcher/name, or site/name. */
final class SimSandbox extends Actor {
    private final World world;
    private final Map<SimRun, Job> jobs = new LinkedHashMap<>();

    private long holder;

    static final class Job {
        int printed;
        boolean exited;
    }

    private SimSandbox(World world) {
        this.world = world;
    }

    static String nameAt(String place) {
        return place.substring(place.lastIndexOf('/') + 1);
    }

    static String nameFor(RunKey run) {
        return "box-" + run.runId();
    }

    static SimSandbox create(World world, String place) {
        return world.sandboxes.computeIfAbsent(place, _ -> {
            var made = new SimSandbox(world);
            world.actors.add(made);
            return made;
        });
    }

    static void destroy(World world, Object who, String place) {
        SimSandbox sandbox = world.sandboxes.remove(place);
        if (sandbox != null) {
            world.log(who, "removes", place);
            world.actors.remove(sandbox);
            world.promises.onRemoval(place);
        }
    }

    /** False if a later owner has it. */
    boolean take(long token) {
        holder = Math.max(holder, token);
        return obeys(token);
    }

    boolean obeys(long token) {
        return holder == token;
    }

    /** Does nothing if the job was started or stopped before. */
    void start(SimRun run) {
        if (jobs.putIfAbsent(run, new Job()) == null) {
            world.promises.onAgentStart(run);
        }
    }

    void stop(SimRun run) {
        world.promises.onAgentStop(run);
        jobs.computeIfAbsent(run, _ -> new Job()).exited = true;
    }

    Optional<Job> job(SimRun run) {
        return Optional.ofNullable(jobs.get(run));
    }

    @Override
    void step() {
        jobs.forEach((run, job) -> {
            if (!job.exited && world.random.nextBoolean()) {
                job.exited = ++job.printed == run.lines;
            }
        });
    }
}
