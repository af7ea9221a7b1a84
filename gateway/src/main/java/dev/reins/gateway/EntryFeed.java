package dev.reins.gateway;

import dev.reins.journal.Batch;
import dev.reins.journal.Cursor;
import java.util.ArrayList;
import java.util.List;

/** The entries themselves, in one encoding. */
record EntryFeed(EntryFormat format, long afterSeq) implements Feed {
    @Override
    public boolean writeSome(Cursor cursor, Outlet outlet) {
        List<byte[]> batches = new ArrayList<>();
        int bytes = 0;
        while (bytes < WRITE_BYTES) {
            Batch batch = cursor.poll();
            if (batch == null) {
                break;
            }
            byte[] encoded = batch.encoded(format);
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
