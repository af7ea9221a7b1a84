package dev.reins.harnesses;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.codex.Codex;
import dev.reins.harnesses.exec.Exec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class OutputReaderTest {
    private static final int PIECE_BYTES = 128 << 10;
    private static final String COMPLETED = "{\"type\":\"turn.completed\"}";

    private final OutputReader reader = new OutputReader(new Codex());

    @Property(seed = "1", tries = 50)
    void aLineMeansTheSameHoweverItIsCut(@ForAll @IntRange(min = 1, max = 100) int pieceBytes) {
        assertThat(read(new OutputReader(new Codex()), message("é😀"), pieceBytes))
                .containsExactly(new Signal.Message("é😀", false));
    }

    @Test
    void readsALineOf25Megabytes() {
        String text = "x".repeat(25_000_000);
        assertThat(read(reader, message(text), PIECE_BYTES).equals(List.of(new Signal.Message(text, false))))
                .isTrue();
    }

    @Test
    void skipsALineOverTheBoundWithOneWarningAndReadsTheNext() {
        assertThat(read(reader, message("x".repeat(OutputReader.MAX_LINE_BYTES + 3 * PIECE_BYTES)), PIECE_BYTES))
                .singleElement()
                .isInstanceOf(Signal.Warning.class);
        assertThat(read(reader, COMPLETED, PIECE_BYTES)).containsExactly(new Signal.Ended(null));
    }

    @Test
    void noiseMeansNothing() {
        String nested = "[".repeat(5000) + "]".repeat(5000);
        for (String noise : List.of(
                "",
                "Welcome!",
                "42",
                "[]",
                "null",
                "{",
                "{\"id\":1}",
                "\0",
                "{\0\0\0",
                "\u00ff",
                "{\"a\":\"\u00ff\"}",
                nested,
                "{\"a\":" + nested + "}",
                COMPLETED + " and more",
                "{\"type\":[]}",
                "{\"type\":\"item.completed\",\"item\":7}")) {
            assertThat(reader.read(noise.getBytes(ISO_8859_1), false)).isEmpty();
        }
        assertThat(read(reader, COMPLETED + "\r", PIECE_BYTES)).containsExactly(new Signal.Ended(null));
    }

    @Test
    void theLastLineNeedsNoNewline() {
        assertThat(reader.read(COMPLETED.getBytes(UTF_8), true)).isEmpty();
        assertThat(reader.end()).containsExactly(new Signal.Ended(null));
        assertThat(reader.end()).isEmpty();
    }

    @Test
    void aHarnessWithNoProtocolIsNeverRead() {
        assertThat(read(new OutputReader(new Exec()), "x".repeat(OutputReader.MAX_LINE_BYTES + 1), PIECE_BYTES))
                .isEmpty();
    }

    private static String message(String text) {
        return "{\"type\":\"item.completed\",\"item\":{\"type\":\"agent_message\",\"text\":\"" + text + "\"}}";
    }

    private static List<Signal> read(OutputReader reader, String line, int pieceBytes) {
        byte[] bytes = line.getBytes(UTF_8);
        var signals = new ArrayList<Signal>();
        for (int start = 0; start < bytes.length; start += pieceBytes) {
            int end = Math.min(bytes.length, start + pieceBytes);
            signals.addAll(reader.read(Arrays.copyOfRange(bytes, start, end), end < bytes.length));
        }
        return signals;
    }
}
