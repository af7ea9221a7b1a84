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
    private static final byte[] STDOUT = Entry.STDOUT.getBytes(UTF_8);
    private static final int FLAG_BYTES = 2;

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
        byte[] kind = entry.kind().equals(Entry.STDOUT) ? STDOUT : entry.kind().getBytes(UTF_8);
        int size = HEADER.length
                + sizeOf(entry.epoch())
                + sizeOf(entry.seq())
                + sizeOf(entry.at())
                + sizeOf(kind)
                + sizeOf(entry.data())
                + FLAG_BYTES
                + sizeOf(entry.stdoutOffset())
                + sizeOf(entry.stderrOffset());
        byte[] out = Arrays.copyOf(HEADER, size);
        int at = HEADER.length;
        at += BinaryData.encodeLong(entry.epoch(), out, at);
        at += BinaryData.encodeLong(entry.seq(), out, at);
        at += BinaryData.encodeLong(entry.at(), out, at);
        at = putBytes(kind, out, at);
        at = putBytes(entry.data(), out, at);
        at += BinaryData.encodeBoolean(entry.more(), out, at);
        at += BinaryData.encodeBoolean(entry.last(), out, at);
        at += BinaryData.encodeLong(entry.stdoutOffset(), out, at);
        BinaryData.encodeLong(entry.stderrOffset(), out, at);
        return out;
    }

    /** Avro writes a number's bits and its sign, seven to a byte. */
    private static int sizeOf(long number) {
        return Math.ceilDiv(Long.SIZE + 1 - Long.numberOfLeadingZeros(number < 0 ? ~number : number), 7);
    }

    private static int sizeOf(byte[] bytes) {
        return sizeOf(bytes.length) + bytes.length;
    }

    /** The entry, or null for a tombstone or a value that is not an entry. */
    public static @Nullable Entry decode(byte @Nullable [] value) {
        return value == null ? null : decode(value, 0, value.length);
    }

    /** The same for a value that lies within other bytes. */
    public static @Nullable Entry decode(byte[] bytes, int from, int length) {
        if (length < HEADER.length || !Arrays.equals(bytes, from, from + HEADER.length, HEADER, 0, HEADER.length)) {
            return null;
        }
        BinaryDecoder in =
                DecoderFactory.get().binaryDecoder(bytes, from + HEADER.length, length - HEADER.length, null);
        try {
            return new Entry(
                    in.readLong(),
                    in.readLong(),
                    in.readLong(),
                    kindOf(AvroDocument.readBytes(in, length)),
                    AvroDocument.readBytes(in, length),
                    in.readBoolean(),
                    in.readBoolean(),
                    in.readLong(),
                    in.readLong());
        } catch (IOException truncated) {
            return null;
        }
    }

    /** Nearly every entry is of one kind, whose string is then shared. */
    private static String kindOf(byte[] name) {
        return Arrays.equals(name, STDOUT) ? Entry.STDOUT : new String(name, UTF_8);
    }

    private static int putBytes(byte[] bytes, byte[] out, int at) {
        int start = at + BinaryData.encodeInt(bytes.length, out, at);
        System.arraycopy(bytes, 0, out, start, bytes.length);
        return start + bytes.length;
    }
}
