package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A form's parts in order. As a stream it is the current part. Vert.x would give the text fields only at the end. */
final class Multipart extends InputStream {
    private static final Pattern BOUNDARY = Pattern.compile("multipart/form-data;.*boundary=\"?([^\";]+).*");
    private static final Pattern NAME = Pattern.compile("[; ]name=\"([^\"]*)\"");

    private final InputStream in;
    private final byte[] delimiter;
    private final byte[] buffer = new byte[1 << 17];
    private int start;
    private int end;

    Multipart(Exchange exchange) {
        Matcher type = BOUNDARY.matcher(exchange.header("Content-Type"));
        Refusal.unless(type.matches(), 400, "invalid multipart form");
        in = exchange.upload();
        delimiter = ("\r\n--" + type.group(1)).getBytes(UTF_8);
        // The first delimiter has no line break before it.
        buffer[end++] = '\r';
        buffer[end++] = '\n';
    }

    /** Moves to the next part, and gives its name. */
    Optional<String> next() throws IOException {
        transferTo(OutputStream.nullOutputStream());
        start += delimiter.length;
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            fill(1);
            head.append((char) (buffer[start++] & 0xff));
            if (head.indexOf("--") == 0) {
                return Optional.empty();
            }
            Refusal.unless(head.length() < 8192, 400, "invalid multipart form");
        }
        Matcher name = NAME.matcher(head);
        return Optional.of(name.find() ? name.group(1) : "");
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        fill(delimiter.length);
        int most = Math.min(length, end - start - delimiter.length + 1);
        int count = 0;
        while (count < most && !delimiterAt(start + count)) {
            count++;
        }
        System.arraycopy(buffer, start, into, offset, count);
        start += count;
        return count == 0 ? -1 : count;
    }

    private boolean delimiterAt(int at) {
        return buffer[at] == '\r' && Arrays.equals(buffer, at, at + delimiter.length, delimiter, 0, delimiter.length);
    }

    private void fill(int wanted) throws IOException {
        while (end - start < wanted) {
            System.arraycopy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
            int count = in.read(buffer, end, buffer.length - end);
            Refusal.unless(count >= 0, 400, "invalid multipart form: unexpected EOF");
            end += count;
        }
    }
}
