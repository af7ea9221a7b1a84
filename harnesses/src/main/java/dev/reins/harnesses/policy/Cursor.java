package dev.reins.harnesses.policy;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A place in shell text. */
final class Cursor {
    private final String text;
    private int at;

    Cursor(String text) {
        this.text = text;
    }

    boolean atEnd() {
        return at == text.length();
    }

    boolean sees(String next) {
        return text.startsWith(next, at);
    }

    boolean seesOneOf(String characters) {
        return !atEnd() && characters.indexOf(text.charAt(at)) >= 0;
    }

    boolean take(String next) {
        boolean seen = sees(next);
        at += seen ? next.length() : 0;
        return seen;
    }

    /** What the pattern matches here, which may be nothing. */
    String take(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        String taken = matcher.lookingAt() ? matcher.group() : "";
        at += taken.length();
        return taken;
    }

    void expect(String next) {
        Unreadable.when(!take(next));
    }

    char next() {
        Unreadable.when(atEnd());
        return text.charAt(at++);
    }

    /** The text up to a character that must come, which is passed too. */
    String through(char last) {
        int end = text.indexOf(last, at);
        Unreadable.when(end < 0);
        String taken = text.substring(at, end);
        at = end + 1;
        return taken;
    }

    String line() {
        int end = text.indexOf('\n', at);
        String line = text.substring(at, end < 0 ? text.length() : end);
        at = end < 0 ? text.length() : end + 1;
        return line;
    }

    /** Passes blanks, continued lines and a comment, but no newline. */
    void skipBlanks() {
        boolean skipped = true;
        while (skipped) {
            skipped = take(" ") || take("\t") || take("\\\n");
        }
        if (sees("#")) {
            int end = text.indexOf('\n', at);
            at = end < 0 ? text.length() : end;
        }
    }
}
