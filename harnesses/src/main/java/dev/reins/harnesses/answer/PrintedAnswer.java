package dev.reins.harnesses.answer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The answer of a plain program: all of its stdout if that is JSON, and else the last line that is not blank. */
public final class PrintedAnswer {
    /** One more than the longest answer takes in UTF-8. */
    private static final int MAX_BYTES = 3 * Answers.MAX_CHARS + 1;

    private final ByteArrayOutputStream all = new ByteArrayOutputStream();
    private final ByteArrayOutputStream lastLine = new ByteArrayOutputStream();
    private boolean lineIsOver;

    /** @param more whether the line goes on in the next piece */
    public void add(byte[] piece, boolean more) {
        keep(all, piece);
        if (!more) {
            keep(all, new byte[] {'\n'});
        }
        if (lineIsOver && IntStream.range(0, piece.length).allMatch(i -> Character.isWhitespace(piece[i]))) {
            return;
        } else if (lineIsOver) {
            lastLine.reset();
        }
        keep(lastLine, piece);
        lineIsOver = !more;
    }

    public JsonNode value() {
        return Stream.of(all, lastLine)
                .filter(text -> !isTooLong(text))
                .flatMap(text -> decode(text).flatMap(Answers::whole).stream())
                .findFirst()
                .map(Answers::exact)
                .orElseThrow(
                        () -> isTooLong(all)
                                ? Answers.tooLong("The command's last line is no JSON that fits, and its whole stdout")
                                : Answers.failed(
                                        "expect.schema is set, but neither the command's stdout nor its last line is valid JSON."));
    }

    private static void keep(ByteArrayOutputStream text, byte[] piece) {
        text.write(piece, 0, Math.min(piece.length, MAX_BYTES - text.size()));
    }

    private static boolean isTooLong(ByteArrayOutputStream text) {
        return text.size() == MAX_BYTES || text.toString(UTF_8).length() > Answers.MAX_CHARS;
    }

    private static Optional<String> decode(ByteArrayOutputStream text) {
        try {
            return Optional.of(UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(text.toByteArray()))
                    .toString());
        } catch (CharacterCodingException notText) {
            return Optional.empty();
        }
    }
}
