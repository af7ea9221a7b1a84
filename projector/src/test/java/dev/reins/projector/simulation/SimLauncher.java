package dev.reins.projector.simulation;

import dev.reins.projector.simulation.AssignmentsTopic.Follower;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.LauncherMessage.Report;
import dev.reins.schemas.RunKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** One boot of a {@code Launcher}. Its own thread sends the heartbeats. */
final class SimLauncher extends Actor {
    private final World world;
    private final Profile profile;
    private final AssignmentsTopic.Follower assignments;
    private final Map<RunKey, SimOwner> owned = new LinkedHashMap<>();
    private final List<Actor> threads = new ArrayList<>();
    private long nextBeat;

    SimLauncher(World world, Profile profile) {
        this.world = world;
        this.profile = profile;
        world.log(this, "starts on", profile.hostId(), profile.sites(), "with slots:", profile.slots());
        world.promises.onBoot(profile);
        assignments = world.assignments.new Follower(world.assignments.end(), this::reconcile);
        var reaper = new SimReaper(world, root());
        List.of(this, assignments, reaper, reaper.follower).forEach(this::begin);
    }

    Profile profile() {
        return profile;
    }

    /** Where its sandboxes are: its provider's site, or else its host. */
    String ground() {
        return profile.sites().getOrDefault(profile.providers().getFirst(), profile.hostId());
    }

    /** At a site, every launcher lists every other's sandboxes. */
    String root() {
        return ground() + "/" + (profile.sites().isEmpty() ? profile.launcherId() + "/" : "");
    }

    boolean isUp() {
        return !threads.isEmpty();
    }

    @Override
    void step() {
        if (world.time() >= nextBeat) {
            nextBeat = world.time() + World.STEPS_A_SECOND;
            beat(false);
        }
    }

    void beat(boolean leaving) {
        LauncherMessage heartbeat = heartbeat(leaving);
        world.post(() -> world.launcherMessages.add(heartbeat));
    }

    LauncherMessage heartbeat(boolean leaving) {
        List<Report> reports = new ArrayList<>();
        owned.values().forEach(owner -> owner.report().ifPresent(reports::add));
        return new LauncherMessage.Heartbeat(profile, reports, leaving);
    }

    BooleanSupplier catchUp() {
        return assignments.catchUp();
    }

    boolean owns(SimRun run, long epoch) {
        return owned.containsKey(run.key) && owned.get(run.key).epoch() == epoch;
    }

    void freeze() {
        if (!isUp()) {
            return;
        }
        long until = world.within(20);
        world.log(this, "is frozen until", until);
        threads.forEach(thread -> thread.pauseUntil(until));
    }

    void kill() {
        for (Actor thread : List.copyOf(threads)) {
            if (thread instanceof SimOwner owner) {
                owner.die();
            } else {
                end(thread);
            }
        }
    }

    void end(Actor thread) {
        threads.remove(thread);
        world.actors.remove(thread);
    }

    private void begin(Actor thread) {
        threads.add(thread);
        world.actors.add(thread);
    }

    private void reconcile(AssignmentsTopic.Posting record) {
        if (!(record.key() instanceof RunKey run)) {
            return;
        }
        var assignment = (Assignment) record.value();
        SimOwner current = owned.get(run);
        if (current != null && assignment != null && assignment.epoch() == current.epoch()) {
            current.update(assignment);
            return;
        }
        if (current != null) {
            owned.remove(run).abandon();
        }
        if (assignment != null && assignment.bootId().equals(profile.bootId())) {
            var owner = new SimOwner(world, this, world.runs.get(run), assignment);
            owned.put(run, owner);
            begin(owner);
        }
    }

    @Override
    public String toString() {
        return profile.bootId();
    }
}
