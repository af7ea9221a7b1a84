package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipEncodingHelper;

/** What goes before and after a file's bytes to make a tar archive of it, which is how an engine takes a file. */
record TarEntry(String name, long size) {
    private static final int BLOCK = 512;
    private static final int MAX_NAME_BYTES = 100;

    byte[] header() throws IOException {
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IOException(
                    "%s cannot be copied into a container: its name is over %d bytes.".formatted(name, MAX_NAME_BYTES));
        }
        var entry = new TarArchiveEntry(name);
        entry.setSize(size);
        byte[] header = new byte[BLOCK];
        // With large numbers in base 256, since octal ends at 8 GiB.
        entry.writeEntryHeader(header, ZipEncodingHelper.getZipEncoding(UTF_8), true);
        return header;
    }

    byte[] trailer() {
        return new byte[Math.floorMod(-size, BLOCK) + 2 * BLOCK];
    }
}
