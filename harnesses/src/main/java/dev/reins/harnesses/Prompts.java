package dev.reins.harnesses;

import static java.util.Objects.requireNonNullElse;

import dev.reins.harnesses.answer.AnswerSchema;
import dev.reins.schemas.RunRequest;
import org.jspecify.annotations.Nullable;

public final class Prompts {
    private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

    private static final String ANSWER_RULE =
            "\n\nDo the work first. A program will read your last message, so make it one JSON value with no other text. The value must be valid under this JSON Schema:\n";

    private Prompts() {}

    /** For agents that take a slash for one of their own commands, even after white space. */
    public static String asText(String prompt) {
        return prompt.matches("(?sU)[\\s\\uFEFF]*+/.*") ? ZERO_WIDTH_SPACE + prompt : prompt;
    }

    /** The request's prompt, after any instructions, and then what its last message must be. */
    public static String after(@Nullable String instructions, RunRequest request) {
        return task(instructions, request)
                + AnswerSchema.of(request)
                        .map(schema -> ANSWER_RULE + schema.text())
                        .orElse("");
    }

    /** For an agent that asks its model for the answer in a way of its own. */
    public static String task(@Nullable String instructions, RunRequest request) {
        return (instructions == null ? "" : instructions + "\n\n") + requireNonNullElse(request.prompt(), "");
    }
}
