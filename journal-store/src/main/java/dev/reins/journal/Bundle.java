package dev.reins.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reins.schemas.Entry;
import dev.reins.schemas.EntryCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Many journal records as one value. Each is its offset, its run unless that is the run of the one before, and its
 * value, the last two behind their lengths. Pages are stored in this form.
 */
public final class Bundle {
    private static final int FRAMING_BYTES = Long.BYTES + 2 * Integer.BYTES;

    private Bundle() {}

    /** Leaves out tombstones, and records whose key names no run. */
    public static byte[] of(List<ConsumerRecord<byte[], byte[]>> records) {
        int size = 0;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            size += record.key() == null || record.value() == null
                    ? 0
                    : FRAMING_BYTES + record.key().length + record.value().length;
        }
        // Roomier than need be. A reader stops at the mark, so it takes no copy to trim.
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + size).putInt(0);
        var keys = new RunKeys();
        String previous = "";
        for (ConsumerRecord<byte[], byte[]> record : records) {
            String run = keys.runOf(record.key());
            if (run != null && record.value() != null) {
                put(out, record.offset(), run.equals(previous) ? "" : run, record.value());
                previous = run;
            }
        }
        return out.putInt(0, out.position()).array();
    }

    public static byte[] of(String run, List<Located> records) {
        List<byte[]> values = records.stream()
                .map(record -> EntryCodec.encode(record.entry()))
                .toList();
        int size = run.length()
                + values.stream()
                        .mapToInt(value -> FRAMING_BYTES + value.length)
                        .sum();
        ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + size).putInt(Integer.BYTES + size);
        for (int i = 0; i < values.size(); i++) {
            put(out, records.get(i).offset(), i == 0 ? run : "", values.get(i));
        }
        return out.array();
    }

    private static void put(ByteBuffer out, long offset, String run, byte[] value) {
        out.putLong(offset).putInt(run.length()).put(run.getBytes(ISO_8859_1));
        out.putInt(value.length).put(value);
    }

    /** Each run's records, in order, without the values that are not entries. */
    public static Map<String, List<Located>> read(byte[] bundle) {
        Map<String, List<Located>> runs = new LinkedHashMap<>();
        List<Located> ofRun = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(bundle);
        in.limit(in.getInt());
        while (in.hasRemaining()) {
            long offset = in.getLong();
            int runLength = in.getInt();
            if (runLength > 0) {
                ofRun = runs.computeIfAbsent(
                        new String(bundle, in.position(), runLength, ISO_8859_1), _ -> new ArrayList<>());
            }
            int length = in.position(in.position() + runLength).getInt();
            Entry entry = EntryCodec.decode(bundle, in.position(), length);
            in.position(in.position() + length);
            if (entry != null) {
                ofRun.add(new Located(offset, entry));
            }
        }
        return runs;
    }
}
