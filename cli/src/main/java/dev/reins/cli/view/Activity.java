package dev.reins.cli.view;

import dev.reins.schemas.Refusal;
import java.time.Duration;
import java.time.Instant;

/** Shows that a long step is alive: a spinner on a screen, and elsewhere a line at growing intervals. */
public final class Activity implements AutoCloseable {
    private static final String FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
    private static final Duration FRAME = Duration.ofMillis(100);
    private static final Duration QUIET_BEFORE_SPINNER = Duration.ofMillis(300);
    private static final Duration QUIET_BEFORE_LINE = Duration.ofSeconds(15);

    private final Terminal terminal;
    private final Thread thread;
    private volatile Step step;

    private record Step(String name, Instant began) {}

    public Activity(Terminal terminal, String name) {
        this.terminal = terminal;
        step = new Step(name, Instant.now());
        thread = Thread.ofPlatform().daemon().name("reins-activity").start(this::animate);
    }

    /** Says that a step begins, and shows it alive until it is closed. */
    public static Activity announce(Terminal terminal, String name) {
        terminal.say(Style.DIM, "· " + name);
        return new Activity(terminal, name);
    }

    void become(String name, Instant began) {
        step = new Step(name, began);
    }

    private void animate() {
        try {
            for (int frame = 0; ; frame = (frame + 1) % FRAMES.length()) {
                Thread.sleep(FRAME);
                show(step, FRAMES.charAt(frame));
            }
        } catch (InterruptedException | Terminal.PipeClosed | Refusal over) {
            // Closed, or there is nobody left to show it to.
        }
    }

    private void show(Step now, char frame) {
        Duration age = Duration.between(now.began(), Instant.now());
        Duration quiet = terminal.quietFor();
        if (terminal.canAnimate()) {
            if (quiet.compareTo(QUIET_BEFORE_SPINNER) > 0) {
                terminal.ticker("%c %s (%s)".formatted(frame, now.name(), Wording.duration(age)));
            }
        } else if (quiet.compareTo(QUIET_BEFORE_LINE) > 0
                && quiet.compareTo(age.dividedBy(4)) > 0
                && !terminal.isMidLine()) {
            terminal.say(Style.DIM, "· %s (%s so far)".formatted(now.name(), Wording.duration(age)));
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        try {
            thread.join(Duration.ofSeconds(1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        terminal.eraseTicker();
    }
}
