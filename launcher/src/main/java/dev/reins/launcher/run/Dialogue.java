package dev.reins.launcher.run;

import dev.reins.harnesses.Signal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a conversing agent is owed, as a fold: the nth {@code stdin} line of the journal replies to the nth cue. */
final class Dialogue {
    private final Deque<Signal.Cue> owed = new ArrayDeque<>();
    private final Set<String> stagesReached = new HashSet<>();
    private Signal.@Nullable Cue lastAnswered;
    private int replies;
    private int piecesOfNextReply;

    void add(Signal.Cue cue) {
        if (cue.stage() == null || stagesReached.add(cue.stage())) {
            owed.add(cue);
        }
    }

    void onStdin(boolean more) {
        piecesOfNextReply = more ? piecesOfNextReply + 1 : 0;
        if (!more) {
            lastAnswered = owed.poll();
            replies++;
        }
    }

    Optional<Signal.Cue> next() {
        return Optional.ofNullable(owed.peek());
    }

    /** Its reply is journaled, but an earlier owner may have died before sending it. */
    Optional<Signal.Cue> lastAnswered() {
        return Optional.ofNullable(lastAnswered);
    }

    int owed() {
        return owed.size();
    }

    int replies() {
        return replies;
    }

    /** How much of a long reply an earlier owner had journaled. */
    int piecesOfNextReply() {
        return piecesOfNextReply;
    }
}
