package dev.reins.cli.view;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes other people's text unable to move the cursor, change the terminal or reorder what is shown. */
public final class Harmless {
    /** Colours and cursor movements are common and mean nothing here, so they go; the rest is spelt out. */
    private static final Pattern RISKY = Pattern.compile(
            "(?<drop>\\e\\[[0-?]{0,64}[@-~]|\\r(?=\\n|\\z))|[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\n\\t]]");

    private Harmless() {}

    /** Keeps newlines and tabs. JSON stays JSON with the same meaning. */
    public static String text(String text) {
        return RISKY.matcher(text).replaceAll(match -> {
            char first = match.group().charAt(0);
            return match.group("drop") != null
                    ? ""
                    : first == '\r' ? "\n" : "\\\\u" + HexFormat.of().toHexDigits(first);
        });
    }

    public static String oneLine(String text) {
        return text(text).replace('\n', ' ').replace('\t', ' ');
    }
}
