package dev.reins.cli.view;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes other people's text unable to move the cursor, change the terminal or reorder what is shown. */
public final class Harmless {
    private static final Pattern UNSEEN = Pattern.compile("[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\n\\t]]");

    /** Colours and cursor movements are common in output, and mean nothing here. */
    private static final Pattern DROPPED = Pattern.compile("\\e\\[[0-?]{0,64}[@-~]|\\r(?=\\n|\\z)");

    private Harmless() {}

    /** Keeps newlines and tabs. JSON stays JSON with the same meaning. */
    public static String text(String text) {
        return spelt(DROPPED.matcher(text).replaceAll("").replace('\r', '\n'));
    }

    /** Drops nothing, for text that someone is to judge: to a shell, the end of an escape code may begin a command. */
    public static String spelt(String text) {
        return UNSEEN.matcher(text)
                .replaceAll(match ->
                        "\\\\u" + HexFormat.of().toHexDigits(match.group().charAt(0)));
    }

    public static String oneLine(String text) {
        return text(text).replace('\n', ' ').replace('\t', ' ');
    }
}
