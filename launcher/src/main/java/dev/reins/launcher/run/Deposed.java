package dev.reins.launcher.run;

/** The run has another owner, or this launcher is stopping. Its driver must leave the run and its sandbox alone. */
final class Deposed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Deposed() {
        super(null, null, false, false);
    }
}
