package dev.reins.harnesses;

import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.RunRequest;
import org.jspecify.annotations.Nullable;

public final class Prompts {
    private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

    private Prompts() {}

    /** For agents that take a slash for one of their own commands, even after white space. */
    public static String asText(String prompt) {
        return prompt.matches("(?sU)[\\s\\uFEFF]*+/.*") ? ZERO_WIDTH_SPACE + prompt : prompt;
    }

    /** The request's prompt, after any instructions. */
    public static String after(@Nullable String instructions, RunRequest request) {
        return (instructions == null ? "" : instructions + "\n\n") + requireNonNullElse(request.prompt(), "");
    }
}
