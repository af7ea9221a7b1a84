package dev.reins.projector.simulation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The committed records of the assignments topic. */
final class AssignmentsTopic {
    private final World world;

    /** Null where compaction has been. */
    private final List<Posting> records = new ArrayList<>();

    private final List<Integer> awaitedEnds = new ArrayList<>();

    /** An {@link Assignment} under a {@link RunKey} or a {@link Heritage} under a {@link ThreadKey}; or a tombstone. */
    record Posting(Object key, Object value) {}

    AssignmentsTopic(World world) {
        this.world = world;
    }

    void append(Object key, Object value) {
        records.add(new Posting(key, value));
    }

    int end() {
        return records.size();
    }

    void compact() {
        // The topic's lag is longer than anybody waits to catch up.
        int cleanable =
                world.has(Safeguard.COMPACTION_LAG) ? awaitedEnds.stream().reduce(end(), Math::min) : end();
        Set<Object> later = new HashSet<>();
        for (int offset = cleanable - 1; offset >= 0; offset--) {
            if (records.get(offset) != null && !later.add(records.get(offset).key())) {
                records.set(offset, null);
            }
        }
    }

    /** The launcher's {@code TopicFollower}. */
    final class Follower extends Actor {
        private final Consumer<Posting> listener;
        private int position;

        Follower(int start, Consumer<Posting> listener) {
            position = start;
            this.listener = listener;
        }

        @Override
        void step() {
            for (int left = 1 + world.random.nextInt(4); left > 0 && position < end(); left--) {
                Optional.ofNullable(records.get(position++)).ifPresent(listener);
            }
        }

        /** Holds once the listener has had all that is committed now. */
        BooleanSupplier catchUp() {
            Integer end = end();
            awaitedEnds.add(end);
            return () -> position >= end && awaitedEnds.remove(/* element */ end);
        }
    }
}
