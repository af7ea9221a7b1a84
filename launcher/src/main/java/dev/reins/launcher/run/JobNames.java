package dev.reins.launcher.run;

/**
 * Keeps apart the jobs of the turns that share a sandbox.
 *
 * @param turn 0 for a run with no thread
 */
record JobNames(int turn) {
    String of(String step) {
        return turn == 0 ? step : turn + "." + step;
    }

    /** Never of a later turn, which may be under way by the time that a stale owner asks. */
    boolean isOfThisTurnOrEarlier(String job) {
        return Integer.parseInt(job.substring(0, job.indexOf('.'))) <= turn;
    }
}
