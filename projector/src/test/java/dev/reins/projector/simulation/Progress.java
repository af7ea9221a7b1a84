package dev.reins.projector.simulation;

import dev.reins.schemas.Entry;
import dev.reins.schemas.RunStatus;
import java.util.EnumSet;
import java.util.Set;

/** The launcher's fold of a journal, for a run with one job. */
final class Progress {
    static final String PLACED = "placed ";

    private final Set<Note> notes = EnumSet.noneOf(Note.class);
    String place;
    long entries;
    long spoolOffset;
    boolean ended;

    enum Note {
        BEGAN,
        STOPPING,
        EXITED,
        CANCELLED,
        SETUP_FAILED,
        LOST
    }

    void apply(Entry entry) {
        entries = entry.seq();
        spoolOffset = entry.stdoutOffset();
        ended = entry.last();
        if (entry.kind().equals(Entry.CONTROL)) {
            String text = entry.text();
            if (text.startsWith(PLACED)) {
                place = text.substring(PLACED.length());
            } else {
                notes.add(Note.valueOf(text));
            }
        }
    }

    boolean has(Note note) {
        return notes.contains(note);
    }

    /** Whether the sandbox may pass to the thread's next run, as {@code Succession} has it. */
    boolean leavesItFit(boolean inherited) {
        return !isSpoilt() && (has(Note.BEGAN) ? has(Note.EXITED) : inherited);
    }

    private boolean isSpoilt() {
        return has(Note.SETUP_FAILED) || has(Note.LOST);
    }

    boolean isHalted() {
        return isSpoilt() || has(Note.CANCELLED);
    }

    RunStatus outcome() {
        if (isSpoilt()) {
            return RunStatus.FAILED;
        }
        return has(Note.CANCELLED) ? RunStatus.CANCELLED : RunStatus.SUCCEEDED;
    }
}
