package dev.reins.gateway;

import dev.reins.journal.Batch;
import dev.reins.journal.Cursor;
import java.util.ArrayList;
import java.util.List;

/** The entries themselves, in one encoding. */
record EntryFeed(EntryFormat format, long afterSeq, long untilSeq) implements Feed {
    EntryFeed(EntryFormat format, long afterSeq) {
        this(format, afterSeq, Long.MAX_VALUE);
    }

    @Override
    public boolean writeSome(Cursor cursor, Outlet outlet) {
        List<byte[]> batches = new ArrayList<>();
        int bytes = 0;
        while (bytes < WRITE_BYTES && cursor.lastSeq() < untilSeq) {
            Batch batch = cursor.poll();
            if (batch == null) {
                break;
            }
            byte[] encoded = cursor.lastSeq() <= untilSeq
                    ? batch.encoded(format)
                    : format.apply(batch.entries().stream()
                            .filter(entry -> entry.seq() <= untilSeq)
                            .toList());
            if (encoded.length > 0) {
                batches.add(encoded);
                bytes += encoded.length;
            }
        }
        if (!batches.isEmpty()) {
            outlet.write(batches);
        }
        return bytes >= WRITE_BYTES;
    }
}
