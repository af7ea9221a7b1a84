package dev.reins.projector.simulation;

/** A thread of the real system. Anything may happen between two of its steps. */
abstract class Actor {
    private long pausedUntil;

    abstract void step();

    final void pauseUntil(long time) {
        pausedUntil = Math.max(pausedUntil, time);
    }

    final boolean isPaused(long time) {
        return time < pausedUntil;
    }
}
