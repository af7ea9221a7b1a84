package dev.reins.harnesses;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The last bytes of the lines that it was given. */
final class StderrTail {
    private static final int MAX_BYTES = 2000;

    private final byte[] ring = new byte[MAX_BYTES];
    private long written;

    void add(byte[] line) {
        for (int i = Math.max(0, line.length - MAX_BYTES); i < line.length; i++) {
            put(line[i]);
        }
        put((byte) '\n');
    }

    String text() {
        byte[] kept = new byte[(int) Math.min(written, MAX_BYTES)];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = ring[(int) ((written - kept.length + i) % MAX_BYTES)];
        }
        return (written > MAX_BYTES ? "…" : "") + new String(kept, UTF_8).strip();
    }

    private void put(byte next) {
        ring[(int) (written++ % MAX_BYTES)] = next;
    }
}
