package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** What goes before and after a file's bytes to make a tar archive of it, which is how an engine takes a file. */
record TarEntry(String name, long size) {
    private static final int BLOCK = 512;
    private static final int MAX_NAME_BYTES = 100;

    byte[] header() throws IOException {
        if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
            throw new IOException(
                    "%s cannot be copied into a container: its name is over %d bytes.".formatted(name, MAX_NAME_BYTES));
        }
        ByteBuffer header = ByteBuffer.allocate(BLOCK)
                .put(0, name.getBytes(UTF_8))
                .put(100, "0000644".getBytes(UTF_8))
                // The size in base 256, since octal ends at 8 GiB.
                .put(124, (byte) 0x80)
                .putLong(128, size)
                .put(148, "        0".getBytes(UTF_8))
                .put(257, "ustar  ".getBytes(UTF_8));
        int checksum =
                IntStream.range(0, BLOCK).map(at -> header.get(at) & 0xFF).sum();
        return header.put(148, "%06o\0".formatted(checksum).getBytes(UTF_8)).array();
    }

    byte[] trailer() {
        return new byte[Math.floorMod(-size, BLOCK) + 2 * BLOCK];
    }
}
