package dev.reins.projector.simulation;

import dev.reins.schemas.Entry;
import java.util.ArrayDeque;
import java.util.Deque;

/** An {@code Appender} and its records on their way. One whose send failed may still be stored, at any later time. */
final class SimAppender extends Actor {
    private final World world;
    private final SimRun run;
    private final Deque<Entry> inFlight = new ArrayDeque<>();
    private boolean failed;
    private boolean closed;

    SimAppender(World world, SimRun run) {
        this.world = world;
        this.run = run;
        world.actors.add(this);
    }

    void send(Entry entry) {
        inFlight.add(entry);
    }

    boolean isFlushed() {
        return inFlight.isEmpty();
    }

    boolean hasFailed() {
        return failed;
    }

    /** What was sent goes on its way. */
    void close() {
        closed = true;
    }

    @Override
    void step() {
        for (int left = 1 + world.random.nextInt(3); left > 0 && !inFlight.isEmpty(); left--) {
            Entry entry = inFlight.poll();
            if (!world.fault(closed ? 20 : 200)) {
                world.journal.store(run, entry);
                continue;
            }
            failed = true;
            world.log("A send fails:", run, entry);
            if (world.random.nextBoolean()) {
                world.at(world.within(world.random.nextBoolean() ? 1 : 10), () -> world.journal.store(run, entry));
            }
        }
        if (closed && inFlight.isEmpty()) {
            world.actors.remove(this);
        }
    }
}
