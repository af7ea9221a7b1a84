package dev.reins.harnesses;

public final class Prompts {
    private static final String ZERO_WIDTH_SPACE = Character.toString(0x200B);

    private Prompts() {}

    /** For agents that take a slash for one of their own commands, even after white space. */
    public static String asText(String prompt) {
        return prompt.matches("(?sU)[\\s\\uFEFF]*+/.*") ? ZERO_WIDTH_SPACE + prompt : prompt;
    }
}
