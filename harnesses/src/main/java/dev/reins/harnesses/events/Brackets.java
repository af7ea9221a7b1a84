package dev.reins.harnesses.events;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a run's events have opened and not yet closed. Small whatever the agent prints, and stored as JSON.
 *
 * @param text the message that a further fragment would continue
 * @param calls those without a result, oldest first
 * @param lastEnded the key of the call that ended last, whose result is ignored if it comes again
 * @param started whether the agent's handshake is over
 */
public record Brackets(
        @Nullable OpenText text,
        List<OpenCall> calls,
        @Nullable String lastEnded,
        boolean started) {
    public static final Brackets NONE = new Brackets(null, List.of(), null, false);

    public record OpenText(Event.Voice voice, String messageId) {}

    /** @param key stands for the agent's own id of the call */
    public record OpenCall(String key, String toolCallId) {}

    Brackets with(@Nullable OpenText open) {
        return new Brackets(open, calls, lastEnded, started);
    }

    Optional<OpenCall> call(String key) {
        return calls.stream().filter(call -> call.key().equals(key)).findFirst();
    }

    Brackets opened(OpenCall call) {
        List<OpenCall> more = new ArrayList<>(calls);
        more.add(call);
        return new Brackets(text, more, lastEnded, started);
    }

    Brackets closed(OpenCall call) {
        List<OpenCall> fewer = new ArrayList<>(calls);
        fewer.remove(call);
        return new Brackets(text, fewer, call.key(), started);
    }

    Brackets afterHandshake() {
        return new Brackets(text, calls, lastEnded, true);
    }
}
