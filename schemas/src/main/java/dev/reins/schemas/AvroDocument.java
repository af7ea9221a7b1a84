package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * A JSON document in Avro's single-object encoding. Going through JSON gives each type one Java record and one
 * validation, whichever way it arrives. The schemas' unions are all {@code [null, T]}.
 */
final class AvroDocument {
    static final byte[] MARKER = {(byte) 0xC3, 0x01};

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final Schema schema;
    private final byte[] header;

    /** Those that earlier releases wrote. Fields are only ever added, with defaults that mean "absent". */
    private final List<AvroDocument> earlier;

    AvroDocument(String name, String... earlierNames) {
        earlier = Stream.of(earlierNames).map(AvroDocument::new).toList();
        try (InputStream file = AvroDocument.class.getResourceAsStream("/avro/" + name + ".avsc")) {
            schema = new Schema.Parser().parse(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        header = ByteBuffer.allocate(MARKER.length + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MARKER)
                .putLong(SchemaNormalization.parsingFingerprint64(schema))
                .array();
    }

    byte[] header() {
        return header.clone();
    }

    byte[] encode(JsonNode document) {
        var out = new ByteArrayOutputStream();
        out.writeBytes(header);
        try {
            write(schema, document, EncoderFactory.get().directBinaryEncoder(out, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    JsonNode decode(byte[] value) {
        if (!startsWith(value, header)) {
            for (AvroDocument version : earlier) {
                if (startsWith(value, version.header)) {
                    return version.decode(value);
                }
            }
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The Avro value has an unknown schema fingerprint. Write it with %s.avsc, in single-object encoding."
                            .formatted(schema.getName()));
        }
        Decoder in = DecoderFactory.get().binaryDecoder(value, header.length, value.length - header.length, null);
        try {
            return read(schema, in, value.length);
        } catch (IOException | RuntimeException e) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The Avro value is cut short or does not follow %s.avsc.".formatted(schema.getName()));
        }
    }

    static boolean startsWith(byte[] value, byte[] prefix) {
        return value.length >= prefix.length && Arrays.equals(value, 0, prefix.length, prefix, 0, prefix.length);
    }

    /** Unlike Avro's own reader, this does not allocate a length that the value cannot hold. */
    static byte[] readBytes(Decoder in, int limit) throws IOException {
        long length = in.readLong();
        if (length < 0 || length > limit) {
            throw new IOException("A length is out of range");
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    private static void write(Schema type, JsonNode value, Encoder out) throws IOException {
        switch (type.getType()) {
            case RECORD -> {
                for (Schema.Field field : type.getFields()) {
                    write(field.schema(), value.path(field.name()), out);
                }
            }
            case UNION -> {
                boolean present = !value.isMissingNode() && !value.isNull();
                out.writeIndex(present ? 1 : 0);
                if (present) {
                    write(type.getTypes().get(1), value, out);
                }
            }
            case ARRAY -> {
                out.setItemCount(value.size());
                for (JsonNode item : value) {
                    write(type.getElementType(), item, out);
                }
                out.writeArrayEnd();
            }
            case MAP -> {
                out.setItemCount(value.size());
                for (var property : value.properties()) {
                    out.writeString(property.getKey());
                    write(type.getValueType(), property.getValue(), out);
                }
                out.writeMapEnd();
            }
            case ENUM -> out.writeEnum(type.getEnumOrdinal(value.asText()));
            case STRING -> out.writeString(isLogical(type) ? value.toString() : value.asText());
            case INT, LONG ->
                out.writeLong(isLogical(type) ? Instant.parse(value.asText()).toEpochMilli() : value.asLong());
            case DOUBLE -> out.writeDouble(value.asDouble());
            case BOOLEAN -> out.writeBoolean(value.asBoolean());
            default -> throw new IllegalStateException("No document holds " + type);
        }
    }

    private static JsonNode read(Schema type, Decoder in, int limit) throws IOException {
        return switch (type.getType()) {
            case RECORD -> {
                ObjectNode record = NODES.objectNode();
                for (Schema.Field field : type.getFields()) {
                    JsonNode value = read(field.schema(), in, limit);
                    if (!value.isNull()) {
                        record.set(field.name(), value);
                    }
                }
                yield record;
            }
            case ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                    array.add(read(type.getElementType(), in, limit));
                }
                yield array;
            }
            case MAP -> {
                ObjectNode map = NODES.objectNode();
                for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
                    map.set(new String(readBytes(in, limit), UTF_8), read(type.getValueType(), in, limit));
                }
                yield map;
            }
            case UNION -> read(type.getTypes().get(in.readIndex()), in, limit);
            case NULL -> NODES.nullNode();
            case ENUM -> NODES.textNode(type.getEnumSymbols().get(in.readEnum()));
            case STRING -> {
                byte[] text = readBytes(in, limit);
                yield isLogical(type) ? Json.MAPPER.readTree(text) : NODES.textNode(new String(text, UTF_8));
            }
            case INT, LONG ->
                isLogical(type)
                        ? NODES.textNode(Instant.ofEpochMilli(in.readLong()).toString())
                        : NODES.numberNode(in.readLong());
            case DOUBLE -> NODES.numberNode(in.readDouble());
            case BOOLEAN -> NODES.booleanNode(in.readBoolean());
            default -> throw new IllegalStateException("No document holds " + type);
        };
    }

    /** A logical string is JSON; a logical long is a time. */
    private static boolean isLogical(Schema type) {
        return type.getProp("logicalType") != null;
    }
}
