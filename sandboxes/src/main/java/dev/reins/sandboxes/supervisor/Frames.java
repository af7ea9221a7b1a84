package dev.reins.sandboxes.supervisor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reins.sandboxes.Spool;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the questions in what was written to a desk. Each is a line: an id, the body in base64, and a full stop. */
public final class Frames {
    private static final Pattern FRAME = Pattern.compile("([0-9a-f-]{36}) ([A-Za-z0-9+/=]*+) \\.");
    private static final int MAX_LINE_BYTES = 36 + Spool.MAX_QUESTION_BYTES / 3 * 4 + "  .".length();

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    /** The questions that these next bytes complete. Any other line is skipped. */
    public List<Spool.Question> feed(byte[] bytes) {
        var questions = new ArrayList<Spool.Question>();
        for (byte next : bytes) {
            if (next == '\n') {
                parse(line.toString(ISO_8859_1)).ifPresent(questions::add);
                line.reset();
            } else if (line.size() <= MAX_LINE_BYTES) {
                line.write(next);
            }
        }
        return questions;
    }

    private static Optional<Spool.Question> parse(String line) {
        Matcher frame = FRAME.matcher(line);
        if (line.length() > MAX_LINE_BYTES || !frame.matches()) {
            return Optional.empty();
        }
        try {
            return Optional.of(
                    new Spool.Question(frame.group(1), Base64.getDecoder().decode(frame.group(2))));
        } catch (IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
