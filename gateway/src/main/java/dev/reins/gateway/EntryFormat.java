package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.time.Instant;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.Function;

/** The encodings of entries. Each encodes a batch so that consecutive batches can simply be joined. */
enum EntryFormat implements Function<List<Entry>, byte[]> {
    /** Each entry with a comma before it; a frame leaves the first out. */
    ARRAY_ITEMS,
    NDJSON,
    SSE,
    /** Exactly what the agent printed. */
    STDOUT,
    /** What the agent changed. */
    PATCH;

    private static final int JSON_BYTES_PER_ENTRY = 128;
    private static final SerializedString SEQ = new SerializedString("seq");
    private static final SerializedString AT = new SerializedString("at");
    private static final SerializedString KIND = new SerializedString("kind");
    private static final SerializedString TEXT = new SerializedString("text");

    @Override
    public byte[] apply(List<Entry> entries) {
        return switch (this) {
            case STDOUT -> bytesOf(Entry.STDOUT, entries);
            case PATCH -> bytesOf(Entry.PATCH, entries);
            default -> jsonOf(entries);
        };
    }

    private static byte[] bytesOf(String kind, List<Entry> entries) {
        int size = 0;
        for (Entry entry : entries) {
            size += entry.kind().equals(kind) ? entry.data().length + (entry.more() ? 0 : 1) : 0;
        }
        ByteBuffer out = ByteBuffer.allocate(size);
        for (Entry entry : entries) {
            if (entry.kind().equals(kind)) {
                out.put(entry.data());
                if (!entry.more()) {
                    out.put((byte) '\n');
                }
            }
        }
        return out.array();
    }

    private byte[] jsonOf(List<Entry> entries) {
        IntSummaryStatistics sizes =
                entries.stream().mapToInt(entry -> entry.data().length).summaryStatistics();
        var out = new ByteArrayBuilder((int) sizes.getSum() + entries.size() * JSON_BYTES_PER_ENTRY);
        try (JsonGenerator json = Json.MAPPER.getFactory().createGenerator(out).setRootValueSeparator(null)) {
            CharsetDecoder utf8 = UTF_8.newDecoder();
            CharBuffer decoded = CharBuffer.allocate(Math.max(0, sizes.getMax()));
            long millis = -1;
            var time = new SerializedString("");
            for (Entry entry : entries) {
                if (entry.at() != millis) {
                    millis = entry.at();
                    time = new SerializedString(Instant.ofEpochMilli(millis).toString());
                }
                json.writeRaw(this == SSE ? "id: " + entry.seq() + "\ndata: " : this == ARRAY_ITEMS ? "," : "");
                write(
                        entry,
                        time,
                        !utf8.reset()
                                .decode(ByteBuffer.wrap(entry.data()), decoded.clear(), true)
                                .isError(),
                        json);
                json.writeRaw(this == SSE ? "\n\n" : this == NDJSON ? "\n" : "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static void write(Entry entry, SerializedString time, boolean isText, JsonGenerator json)
            throws IOException {
        json.writeStartObject();
        json.writeFieldName(SEQ);
        json.writeNumber(entry.seq());
        json.writeFieldName(AT);
        json.writeString(time);
        json.writeFieldName(KIND);
        json.writeString(entry.kind());
        if (isText) {
            json.writeFieldName(TEXT);
            json.writeUTF8String(entry.data(), 0, entry.data().length);
        } else {
            json.writeBinaryField("base64", entry.data());
        }
        if (entry.more()) {
            json.writeBooleanField("more", true);
        }
        json.writeEndObject();
    }
}
