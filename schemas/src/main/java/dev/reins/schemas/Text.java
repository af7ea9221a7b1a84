package dev.reins.schemas;

public final class Text {
    private Text() {}

    /** The text, or as much of its start as fits with an ellipsis. Never splits a surrogate pair. */
    public static String cap(String text, int maxChars) {
        if (text.length() <= maxChars) {
            return text;
        }
        int end = Character.isHighSurrogate(text.charAt(maxChars - 2)) ? maxChars - 2 : maxChars - 1;
        return text.substring(0, end) + "…";
    }
}
