package dev.reins.launcher.run;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Turn;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import dev.reins.schemas.Text;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How far a run has come: a pure fold of its journal, the same while writing it and when taking it over. */
final class Progress {
    private static final int SETUP_TAIL_LINES = 10;
    private static final int SETUP_TAIL_LINE_CHARS = 400;

    private final OutputReader output;
    private final Turn turn;
    private final Map<String, Integer> endedSteps = new HashMap<>();
    private final Deque<String> setupTail = new ArrayDeque<>();
    private @Nullable Instant startedAt;
    private @Nullable String place;
    private @Nullable String lastStep;
    private Note.@Nullable Stopping stopping;
    private boolean touchedSandbox;
    private boolean ended;
    private long entries;
    private long stdoutOffset;
    private long stderrOffset;

    Progress(Harness harness) {
        output = new OutputReader(harness);
        turn = new Turn(harness);
    }

    void apply(Entry entry) {
        if (startedAt == null) {
            startedAt = Instant.ofEpochMilli(entry.at());
        }
        entries = entry.seq();
        ended = entry.last();
        stdoutOffset = entry.stdoutOffset();
        stderrOffset = entry.stderrOffset();
        switch (entry.kind()) {
            case Entry.STDOUT -> output.read(entry.data(), entry.more()).forEach(turn::observe);
            case Entry.STDERR -> turn.stderr(entry.data());
            case Entry.SETUP -> remember(entry.text());
            case Entry.CONTROL -> apply(Json.read(entry.data(), Note.class));
            default -> {}
        }
    }

    private void apply(Note note) {
        switch (note) {
            case Note.Placed placed -> place = placed.place();
            case Note.Began began -> {
                touchedSandbox = true;
                lastStep = began.step();
                stdoutOffset = 0;
                stderrOffset = 0;
                setupTail.clear();
            }
            case Note.Stopping stop -> stopping = stop;
            case Note.Ended step -> {
                touchedSandbox = true;

                endedSteps.put(step.step(), step.status());
                output.end().forEach(turn::observe);
            }
        }
    }

    private void remember(String line) {
        if (setupTail.size() == SETUP_TAIL_LINES) {
            setupTail.removeFirst();
        }
        setupTail.add(Text.cap(line, SETUP_TAIL_LINE_CHARS));
    }

    Instant startedAt() {
        return requireNonNull(startedAt);
    }

    long entries() {
        return entries;
    }

    Optional<String> place() {
        return Optional.ofNullable(place);
    }

    /** Whether the sandbox holds work, so that a new one could not stand in for it. */
    boolean touchedSandbox() {
        return touchedSandbox;
    }

    /** Whether this is the last step for which a job was begun. */
    boolean isLatest(String step) {
        return step.equals(lastStep);
    }

    Optional<Integer> statusOf(String step) {
        return Optional.ofNullable(endedSteps.get(step));
    }

    Optional<Note.Stopping> stopping() {
        return Optional.ofNullable(stopping);
    }

    String setupTail() {
        return String.join("\n", setupTail);
    }

    Turn turn() {
        return turn;
    }

    boolean ended() {
        return ended;
    }

    long stdoutOffset() {
        return stdoutOffset;
    }

    long stderrOffset() {
        return stderrOffset;
    }
}
