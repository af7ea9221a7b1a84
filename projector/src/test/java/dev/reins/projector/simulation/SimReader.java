package dev.reins.projector.simulation;

import dev.reins.journal.ReaderRule;
import dev.reins.schemas.Checkpoint;
import java.util.List;

/** A viewer. It attaches to some run at some position, and at times reconnects from where it had come to. */
final class SimReader extends Actor {
    private final World world;
    private SimRun run;
    private ReaderRule rule;
    private long offset;
    private long seen;

    SimReader(World world) {
        this.world = world;
    }

    @Override
    void step() {
        if (run == null || run.erased || rule.at(offset).ended() || world.random.nextInt(20) == 0) {
            SimRun next = world.any(List.copyOf(world.runs.values()));
            attach(next, world.random.nextInt(next.accepted.size() + 1));
        } else if (world.fault(50)) {
            attach(run, seen);
        } else {
            read(4);
        }
    }

    /** Returns the number of the last entry that it got. */
    long readAll(SimRun whole) {
        attach(whole, 0);
        read(Integer.MAX_VALUE);
        return seen;
    }

    private void attach(SimRun to, long afterSeq) {
        run = to;
        seen = afterSeq;
        Checkpoint start = run.index().startAfter(afterSeq);
        rule = new ReaderRule(start);
        offset = start.offset();
    }

    private void read(int records) {
        for (int left = records; left > 0; left--) {
            JournalTopic.Stored record = world.journal.next(run, run.index(), offset);
            if (record == null) {
                return;
            }
            offset = record.offset() + 1;
            if (world.accepts(rule, record.entry()) && record.entry().seq() > seen) {
                world.promises.onRead(run, ++seen, record.entry());
            }
        }
    }
}
