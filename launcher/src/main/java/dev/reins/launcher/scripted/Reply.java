package dev.reins.launcher.scripted;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What the model does next. */
sealed interface Reply {
    /** Nominal, and the same for every reply. */
    int INPUT_TOKENS = 100;

    int OUTPUT_TOKENS = 20;

    record Say(String text, Duration pause) implements Reply {
        private static final int DELTAS = 4;

        /** The text in the pieces in which it is streamed. */
        List<String> deltas() {
            int[] points = text.codePoints().toArray();
            int size = Math.ceilDiv(points.length, DELTAS);
            return IntStream.iterate(0, start -> start < points.length, start -> start + size)
                    .mapToObj(start -> new String(points, start, Math.min(size, points.length - start)))
                    .toList();
        }
    }

    /** A tool call. The input is an object, or a string for a tool that takes free text. */
    record Call(Conversation.Tool tool, JsonNode input) implements Reply {}
}
