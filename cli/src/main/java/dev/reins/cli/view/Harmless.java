package dev.reins.cli.view;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes other people's text unable to move the cursor, change the terminal or reorder what is shown. */
public final class Harmless {

    /** Colours and cursor movements are common in output, and mean nothing here. */
    private static final Pattern DROPPED = Pattern.compile("\\e\\[[0-?]{0,64}[@-~]|\\r(?=\\n|\\z)");

    private Harmless() {}

    /** Keeps newlines and tabs. JSON stays JSON with the same meaning. */
    public static String text(String text) {
        // Most text needs no change, and a pattern takes long to find that out.
        return firstUnseen(text, 0) == text.length()
                ? text
                : spelt(DROPPED.matcher(text).replaceAll("").replace('\r', '\n'));
    }

    /** Drops nothing, for text that someone is to judge: to a shell, the end of an escape code may begin a command. */
    public static String spelt(String text) {
        var out = new StringBuilder(text.length());
        int done = 0;
        for (int at = firstUnseen(text, 0); at < text.length(); at = firstUnseen(text, done)) {
            out.append(text, done, at).append("\\u").append(HexFormat.of().toHexDigits(text.charAt(at)));
            done = at + 1;
        }
        return out.append(text, done, text.length()).toString();
    }

    /** Where the next control character or change of direction is, or else the end. */
    private static int firstUnseen(String text, int from) {
        for (int at = from; at < text.length(); at++) {
            char c = text.charAt(at);
            if ((Character.isISOControl(c) && c != '\n' && c != '\t')
                    || (c >= 0x202A && c <= 0x202E)
                    || (c >= 0x2066 && c <= 0x2069)) {
                return at;
            }
        }
        return text.length();
    }

    public static String oneLine(String text) {
        return text(text).replace('\n', ' ').replace('\t', ' ');
    }
}
