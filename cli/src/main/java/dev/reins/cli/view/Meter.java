package dev.reins.cli.view;

import dev.reins.schemas.Artifact;
import java.time.Duration;
import java.util.function.LongConsumer;

/** Shows how far a download has come, if there is a screen to show it on. */
public final class Meter implements LongConsumer, AutoCloseable {
    private static final Duration FRAME = Duration.ofMillis(100);

    private final Terminal terminal;
    private final Artifact artifact;
    private long nextFrameNanos = System.nanoTime();

    public Meter(Terminal terminal, Artifact artifact) {
        this.terminal = terminal;
        this.artifact = artifact;
    }

    @Override
    public void accept(long done) {
        if (terminal.canAnimate() && System.nanoTime() - nextFrameNanos >= 0) {
            nextFrameNanos = System.nanoTime() + FRAME.toNanos();
            terminal.ticker("%3d%%  %s of %s  %s"
                    .formatted(
                            100 * done / Math.max(1, artifact.size()),
                            Wording.size(done),
                            Wording.size(artifact.size()),
                            artifact.path()));
        }
    }

    @Override
    public void close() {
        terminal.eraseTicker();
    }
}
