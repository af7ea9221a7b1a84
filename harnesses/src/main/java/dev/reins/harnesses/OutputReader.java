package dev.reins.harnesses;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.reins.schemas.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/** Turns one run's stdout, as the journal holds it, into signals. For one thread at a time. */
public final class OutputReader {
    public static final int MAX_LINE_BYTES = 32 << 20;

    /** A parsed token costs far more memory than the byte or two that it may take in the line. */
    private static final int MAX_TOKENS = 1_000_000;

    private static final ObjectReader JSON = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(MAX_LINE_BYTES)
                            .maxTokenCount(MAX_TOKENS)
                            // Leaves room for the events in which a tool's arguments are later wrapped.
                            .maxNestingDepth(Json.MAX_NESTING / 2)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build()
            .reader();

    private final Harness harness;
    private ByteArrayOutputStream unfinished = new ByteArrayOutputStream();
    private boolean skipping;

    public OutputReader(Harness harness) {
        this.harness = harness;
    }

    /**
     * The signals of the line that this piece completes, if it does and the harness understands it.
     *
     * @param more whether the line goes on in the next piece
     */
    public List<Signal> read(byte[] piece, boolean more) {
        if (!harness.speaksProtocol()) {
            return List.of();
        }
        if (skipping) {
            skipping = more;
            return List.of();
        }
        if (piece.length > MAX_LINE_BYTES - unfinished.size()) {
            unfinished = new ByteArrayOutputStream();
            skipping = more;
            return List.of(
                    new Signal.Warning("A line of over %d MiB from %s was not interpreted. It is whole in the journal."
                            .formatted(MAX_LINE_BYTES >> 20, harness.name())));
        }
        if (!more && unfinished.size() == 0) {
            return interpret(piece);
        }
        unfinished.writeBytes(piece);
        return more ? List.of() : end();
    }

    /** The signals of a last line that no newline followed. */
    public List<Signal> end() {
        byte[] line = unfinished.toByteArray();
        // Not reset(), which would keep a huge line's buffer for the rest of the run.
        unfinished = new ByteArrayOutputStream();
        return interpret(line);
    }

    private List<Signal> interpret(byte[] line) {
        try {
            return opensAnObject(line) ? harness.read(JSON.readTree(line)) : List.of();
        } catch (IOException notJson) {
            return List.of();
        } catch (RuntimeException | StackOverflowError bug) {
            // The line stays in the journal, so it would otherwise stop every reader of the run, each time.
            return List.of(
                    new Signal.Warning("A line from %s could not be interpreted (%s). It is whole in the journal."
                            .formatted(harness.name(), bug.getClass().getSimpleName())));
        }
    }

    /** Spares a flood of plain text an exception for each line. */
    private static boolean opensAnObject(byte[] line) {
        for (byte next : line) {
            if (next != ' ' && next != '\t' && next != '\r') {
                return next == '{';
            }
        }
        return false;
    }
}
