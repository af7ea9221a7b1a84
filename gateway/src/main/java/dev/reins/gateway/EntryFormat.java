package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Json;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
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

    @Override
    public byte[] apply(List<Entry> entries) {
        int size = 0;
        for (Entry entry : entries) {
            size += entry.data().length + JSON_BYTES_PER_ENTRY;
        }
        var out = new ByteArrayBuilder(size);
        switch (this) {
            case STDOUT -> writeBytes(Entry.STDOUT, entries, out);
            case PATCH -> writeBytes(Entry.PATCH, entries, out);
            default -> writeJson(entries, out);
        }
        return out.toByteArray();
    }

    private static void writeBytes(String kind, List<Entry> entries, ByteArrayBuilder out) {
        for (Entry entry : entries) {
            if (entry.kind().equals(kind)) {
                out.write(entry.data());
                if (!entry.more()) {
                    out.write('\n');
                }
            }
        }
    }

    private void writeJson(List<Entry> entries, OutputStream out) {
        try (JsonGenerator json = Json.MAPPER.getFactory().createGenerator(out).setRootValueSeparator(null)) {
            long millis = -1;
            String time = "";
            for (Entry entry : entries) {
                if (entry.at() != millis) {
                    millis = entry.at();
                    time = Instant.ofEpochMilli(millis).toString();
                }
                json.writeRaw(this == SSE ? "id: " + entry.seq() + "\ndata: " : this == ARRAY_ITEMS ? "," : "");
                write(entry, time, json);
                json.writeRaw(this == SSE ? "\n\n" : this == NDJSON ? "\n" : "");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void write(Entry entry, String time, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeNumberField("seq", entry.seq());
        json.writeStringField("at", time);
        json.writeStringField("kind", entry.kind());
        if (ByteBufUtil.isText(Unpooled.wrappedBuffer(entry.data()), UTF_8)) {
            json.writeFieldName("text");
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
