package dev.reins.projector.simulation;

import dev.reins.projector.simulation.AssignmentsTopic.Follower;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.RunKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The launcher's {@code Reaper}: lists, catches up, looks at the owners, and then removes one by one. */
final class SimReaper extends Actor {
    final AssignmentsTopic.Follower follower;
    private final World world;
    private final String root;
    private final Map<Object, String> owned = new HashMap<>();
    private final List<String> places = new ArrayList<>();
    private BooleanSupplier caughtUp;

    SimReaper(World world, String root) {
        this.world = world;
        this.root = root;
        follower = world.assignments.new Follower(0, this::onRecord);
    }

    private void onRecord(AssignmentsTopic.Posting record) {
        owned.compute(record.key(), (key, _) -> switch (record.value()) {
            case null -> null;
            case Heritage heritage -> heritage.sandbox();
            default -> SimSandbox.nameFor((RunKey) key);
        });
    }

    @Override
    void step() {
        if (places.isEmpty()) {
            world.sandboxes.keySet().stream()
                    // A list may lag.
                    .filter(place -> place.startsWith(root) && !world.fault(20))
                    .forEach(places::add);
            caughtUp = places.isEmpty() ? null : follower.catchUp();
        } else if (caughtUp == null) {
            SimSandbox.destroy(world, "A reaper", places.removeLast());
        } else if (caughtUp.getAsBoolean()) {
            caughtUp = null;
            places.removeIf(place -> owned.containsValue(SimSandbox.nameAt(place)));
        }
    }
}
