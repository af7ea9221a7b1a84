package dev.reins.sandboxes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;

/**
 * The bytes of a file in a sandbox, fetched only as fast as they are read. It gives exactly {@link #size} of them, or
 * throws. Closing it, from any thread, ends a blocked read.
 */
public final class Download extends BulkInput {
    private static final String SCRIPT = Supervisor.load("read.sh");
    private static final String SIZE = "@size ";
    private static final String UNREADABLE = "@unreadable ";
    private static final int MAX_HEADING_BYTES = 1024;

    private final String path;
    private final long size;
    private final InputStream bytes;
    private long position;

    /** The path leads to no regular file that jobs can read, so another try is of no use. */
    public static final class Unreadable extends IOException {
        private static final long serialVersionUID = 1;

        private Unreadable(String path, String why) {
            super("Cannot read %s in the sandbox: %s.".formatted(path, why));
        }
    }

    public Download(String path, long size, InputStream bytes) {
        this.path = path;
        this.size = size;
        this.bytes = bytes;
    }

    /** For providers: the command, to be run as the jobs' user, that prints a heading and perhaps the bytes. */
    public static List<String> command(String path, boolean withBytes) {
        if (!path.startsWith("/")) {
            throw new IllegalArgumentException("'%s' is not an absolute path.".formatted(path));
        }
        return List.of("/bin/sh", "-c", SCRIPT, "read", path, Boolean.toString(withBytes));
    }

    /** For providers: from all that {@link #command} prints, which it takes over. */
    public static Download of(String path, InputStream printed) throws IOException {
        try {
            var heading = new ByteArrayOutputStream();
            for (int next; heading.size() < MAX_HEADING_BYTES && (next = printed.read()) >= 0 && next != '\n'; ) {
                heading.write(next);
            }
            return new Download(path, sizeIn(path, heading.toString(UTF_8)), printed);
        } catch (IOException e) {
            printed.close();
            throw e;
        }
    }

    /** For providers: the size that a heading gives. */
    public static long sizeIn(String path, String heading) throws IOException {
        if (heading.startsWith(UNREADABLE)) {
            throw new Unreadable(path, heading.substring(UNREADABLE.length()));
        } else if (!heading.matches(SIZE + "\\d{1,18}")) {
            throw new IOException("The reader of %s did not start in the sandbox. %s"
                    .formatted(path, heading)
                    .strip());
        }
        return Long.parseLong(heading.substring(SIZE.length()));
    }

    public long size() {
        return size;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("Interrupted while reading " + path);
        } else if (position == size) {
            return length == 0 ? 0 : -1;
        }
        int count = bytes.read(into, offset, (int) Math.min(length, size - position));
        if (count < 0) {
            throw new EOFException(
                    "The reading of %s in the sandbox broke off or ran out of time, after %d of %d bytes."
                            .formatted(path, position, size));
        }
        position += count;
        return count;
    }

    @Override
    public void close() throws IOException {
        bytes.close();
    }
}
