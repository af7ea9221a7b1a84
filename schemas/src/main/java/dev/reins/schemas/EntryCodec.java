package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Keys and values of the journal topic. Every line passes here, so the fields are written out, in schema order. */
public final class EntryCodec {
    private static final byte[] HEADER = new AvroDocument("JournalEntry").header();
    private static final int MAX_FIXED_BYTES = 72;

    private EntryCodec() {}

    /** {@code tenant/runId/epoch/seq}, where a claim has the number 0. */
    public static byte[] key(String run, long epoch, long seq) {
        return (run + '/' + epoch + '/' + seq).getBytes(ISO_8859_1);
    }

    /** The {@code tenant/runId} of a key, or null if it is no key of ours. */
    public static @Nullable String runOf(byte @Nullable [] key) {
        if (key != null) {
            for (int i = key.length - 1, slashes = 0; i > 0; i--) {
                if (key[i] == '/' && ++slashes == 2) {
                    return new String(key, 0, i, ISO_8859_1);
                }
            }
        }
        return null;
    }

    public static boolean hasPrefix(byte @Nullable [] key, byte[] prefix) {
        return key != null && AvroDocument.startsWith(key, prefix);
    }

    public static byte[] encode(Entry entry) {
        byte[] kind = entry.kind().getBytes(UTF_8);
        byte[] out = Arrays.copyOf(HEADER, HEADER.length + MAX_FIXED_BYTES + kind.length + entry.data().length);
        int at = HEADER.length;
        at += BinaryData.encodeLong(entry.epoch(), out, at);
        at += BinaryData.encodeLong(entry.seq(), out, at);
        at += BinaryData.encodeLong(entry.at(), out, at);
        at = putBytes(kind, out, at);
        at = putBytes(entry.data(), out, at);
        at += BinaryData.encodeBoolean(entry.more(), out, at);
        at += BinaryData.encodeBoolean(entry.last(), out, at);
        at += BinaryData.encodeLong(entry.stdoutOffset(), out, at);
        at += BinaryData.encodeLong(entry.stderrOffset(), out, at);
        return Arrays.copyOf(out, at);
    }

    /** The entry, or null for a tombstone or a value that is not an entry. */
    public static @Nullable Entry decode(byte @Nullable [] value) {
        if (value == null || !AvroDocument.startsWith(value, HEADER)) {
            return null;
        }
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(value, HEADER.length, value.length - HEADER.length, null);
        try {
            return new Entry(
                    in.readLong(),
                    in.readLong(),
                    in.readLong(),
                    new String(AvroDocument.readBytes(in, value.length), UTF_8),
                    AvroDocument.readBytes(in, value.length),
                    in.readBoolean(),
                    in.readBoolean(),
                    in.readLong(),
                    in.readLong());
        } catch (IOException truncated) {
            return null;
        }
    }

    private static int putBytes(byte[] bytes, byte[] out, int at) {
        int start = at + BinaryData.encodeInt(bytes.length, out, at);
        System.arraycopy(bytes, 0, out, start, bytes.length);
        return start + bytes.length;
    }
}
