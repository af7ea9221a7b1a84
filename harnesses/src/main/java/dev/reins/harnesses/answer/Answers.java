package dev.reins.harnesses.answer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds the JSON value in what an agent said last. Where there is none, throws a {@link Refusal} that says why. */
public final class Answers {
    /** With the result beside it, this keeps a run's final entry and record far below the topics' bound. */
    public static final int MAX_CHARS = 64_000;

    private static final String BYTE_ORDER_MARK = Character.toString(0xFEFF);
    private static final String FENCE = "```";

    private Answers() {}

    /** The whole message, else its last fenced block, else the value that ends it. */
    public static JsonNode inMessage(String said, UnaryOperator<String> masking) {
        if (said.length() > MAX_CHARS) {
            throw tooLong("The agent's last message");
        }
        String message = masking.apply(said);
        List<String> lines = message.strip().lines().toList();
        return whole(message)
                .or(() -> lastFenced(lines))
                .or(() -> ending(lines))
                .map(Answers::exact)
                .orElseThrow(
                        () -> failed(
                                "expect.schema is set, but the agent's last message holds no valid JSON. See the run's result."));
    }

    static Optional<JsonNode> whole(String text) {
        return ExactJson.parse(text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text);
    }

    private static Optional<JsonNode> lastFenced(List<String> lines) {
        int[] fences = indexes(lines, line -> line.strip().startsWith(FENCE));
        return fences.length < 2
                ? Optional.empty()
                : whole(String.join("\n", lines.subList(fences[fences.length - 2] + 1, fences[fences.length - 1])));
    }

    /** From the last line that opens an object or array at the margin. */
    private static Optional<JsonNode> ending(List<String> lines) {
        int[] openings = indexes(lines, line -> line.startsWith("{") || line.startsWith("["));
        return openings.length == 0
                ? Optional.empty()
                : whole(String.join("\n", lines.subList(openings[openings.length - 1], lines.size())));
    }

    private static int[] indexes(List<String> lines, Predicate<String> wanted) {
        return IntStream.range(0, lines.size())
                .filter(i -> wanted.test(lines.get(i)))
                .toArray();
    }

    static JsonNode exact(JsonNode answer) {
        ExactJson.flaw(answer).ifPresent(flaw -> {
            throw failed("The answer %s, so it cannot be the run's output.".formatted(flaw));
        });
        return answer;
    }

    static Refusal tooLong(String what) {
        return failed(
                "%s is over %d characters, too long to be the run's output. Hand large results back as `artifacts`."
                        .formatted(what, MAX_CHARS));
    }

    static Refusal failed(String message) {
        return new Refusal(ErrorCode.EXPECTATION_FAILED, message);
    }
}
