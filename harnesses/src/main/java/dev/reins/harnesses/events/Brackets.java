package dev.reins.harnesses.events;

import static java.nio.charset.StandardCharsets.UTF_8;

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

    /**
     * @param key stands for the agent's own id of the call
     * @param printed the end of the output that came in fragments, which some agents do not repeat in the result
     */
    public record OpenCall(String key, String toolCallId, String printed) {
        private static final int MAX_PRINTED_CHARS = 4000;

        OpenCall plus(String fragment) {
            String all = printed + fragment;
            String tail =
                    all.length() <= MAX_PRINTED_CHARS ? all : "…" + all.substring(all.length() - MAX_PRINTED_CHARS);
            // Through UTF-8, so that half a character reads the same after it has been stored.
            return new OpenCall(key, toolCallId, new String(tail.getBytes(UTF_8), UTF_8));
        }

        String result(String output) {
            return output.contains(printed.startsWith("…") ? printed.substring(1) : printed)
                    ? output
                    : printed + output;
        }
    }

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

    Brackets printed(String key, String fragment) {
        return new Brackets(
                text,
                calls.stream()
                        .map(call -> call.key().equals(key) ? call.plus(fragment) : call)
                        .toList(),
                lastEnded,
                started);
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
