package dev.reins.sandboxes.remote;

import dev.reins.sandboxes.Spool;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The few events between the thread that reads a box and the follower. */
final class Handover {
    private static final int MAX_EVENTS = 4;

    private final ArrayDeque<Spool.Event> events = new ArrayDeque<>();
    private Spool.@Nullable Event ending;
    private @Nullable IOException failure;
    private boolean drained;
    private boolean woken;

    synchronized void put(Spool.Event event) throws InterruptedException {
        drained = event instanceof Spool.Quiet;
        if (event instanceof Spool.Exited || event instanceof Spool.Lost) {
            end(event);
        } else if (!drained) {
            while (events.size() >= MAX_EVENTS && !isOver()) {
                wait();
            }
            events.add(event);
        }
        notifyAll();
    }

    /** Silence is only reported once the box has said so: a slow or failing call is not a silent job. */
    synchronized Spool.Event take(Duration patience) throws IOException, InterruptedException {
        long began = System.nanoTime();
        while (events.isEmpty()) {
            long left = TimeUnit.NANOSECONDS.convert(patience) - (System.nanoTime() - began);
            if (ending != null) {
                return ending;
            } else if (failure != null) {
                throw failure;
            } else if (woken || (drained && left <= 0)) {
                woken = false;
                return new Spool.Quiet();
            } else if (left > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } else {
                // Bounded by the call's deadline and the patience of its retries.
                wait();
            }
        }
        notifyAll();
        return events.remove();
    }

    synchronized void wake() {
        woken = true;
        notifyAll();
    }

    synchronized void fallBehind() {
        drained = false;
    }

    synchronized void end(Spool.Event last) {
        ending = last;
        notifyAll();
    }

    synchronized void fail(IOException cause) {
        failure = cause;
        notifyAll();
    }

    void close() {
        fail(new IOException("The spool is closed."));
    }

    synchronized boolean isDrained() {
        return drained;
    }

    synchronized boolean isOver() {
        return ending != null || failure != null;
    }
}
