package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many columns the screen has, and how many a text takes. */
final class ScreenWidth {
    static final int UNLIMITED = Integer.MAX_VALUE;

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Pattern COLUMNS = Pattern.compile("(?:\\d+ )?([1-9]\\d{0,4})\\s*");
    private static final int FIRST_WIDE = 0x1100;
    private static final char ELLIPSIS = '…';

    private ScreenWidth() {}

    /** @param declared the value of {@code COLUMNS}, which shells seldom export */
    static int measure(String declared) {
        Matcher columns = COLUMNS.matcher(declared.isEmpty() ? askTerminal() : declared);
        return columns.matches() ? Integer.parseInt(columns.group(1)) : UNLIMITED;
    }

    private static String askTerminal() {
        try {
            Process stty = new ProcessBuilder("stty", "size")
                    .redirectInput(new File("/dev/tty"))
                    .start();
            try {
                return stty.waitFor(PATIENCE) ? new String(stty.getInputStream().readAllBytes(), UTF_8) : "";
            } finally {
                stty.destroy();
            }
        } catch (IOException noTerminal) {
            return "";
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return "";
        }
    }

    /** The text, or its start with an ellipsis, in at most so many columns. */
    static String cut(String text, int columns) {
        if (text.codePoints().map(ScreenWidth::of).sum() <= columns) {
            return text;
        }
        var start = new StringBuilder();
        int left = columns - 1;
        for (int character : text.codePoints().toArray()) {
            left -= of(character);
            if (left < 0) {
                break;
            }
            start.appendCodePoint(character);
        }
        return start.append(ELLIPSIS).toString();
    }

    /** Errs on the wide side, which only cuts a text early. */
    private static int of(int character) {
        return character < FIRST_WIDE || character == ELLIPSIS ? 1 : 2;
    }
}
