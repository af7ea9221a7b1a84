package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Vertx;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The connection of a running exec, read as its stdout. The engine turns a POST into a raw stream, which Vert.x's HTTP
 * client cannot follow, so this is a plain channel: nothing is read before it is asked for.
 */
final class Attachment implements AutoCloseable {
    private static final String START = "{\"Detach\":false,\"Tty\":false}";
    private static final int FRAME_HEADER_BYTES = 8;
    private static final int STDOUT = 1;
    private static final int MAX_HEAD_BYTES = 8192;
    private static final int MAX_STDERR_BYTES = 4096;
    private static final int BUFFER_BYTES = 64 * 1024;

    private final Vertx vertx;
    private final SocketChannel channel;
    private final InputStream in;
    private final Duration deadline;
    private final long timer;
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private volatile boolean overdue;
    private long leftInFrame;

    private Attachment(Vertx vertx, SocketChannel channel, Duration deadline) {
        this.vertx = vertx;
        this.channel = channel;
        this.deadline = deadline;
        in = new BufferedInputStream(Channels.newInputStream(channel), BUFFER_BYTES);
        timer = vertx.setTimer(Math.max(1, deadline.toMillis()), _ -> {
            overdue = true;
            close();
        });
    }

    static Attachment open(Vertx vertx, Path socket, String path, Duration deadline) throws IOException {
        var attachment = new Attachment(vertx, SocketChannel.open(StandardProtocolFamily.UNIX), deadline);
        try {
            attachment.upgrade(socket, path);
            return attachment;
        } catch (IOException e) {
            attachment.close();
            throw attachment.explain(e);
        }
    }

    private void upgrade(Path socket, String path) throws IOException {
        try {
            channel.connect(UnixDomainSocketAddress.of(socket));
        } catch (IOException e) {
            throw Engine.unreachable(socket, e);
        }
        send(String.join(
                        "\r\n",
                        "POST " + path + " HTTP/1.1",
                        "Host: localhost",
                        "Connection: Upgrade",
                        "Upgrade: tcp",
                        "Content-Type: application/json",
                        "Content-Length: " + START.length(),
                        "",
                        START)
                .getBytes(UTF_8));
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = in.read();
            if (next < 0 || head.length() == MAX_HEAD_BYTES) {
                throw new IOException("The container engine gave no answer to the start of a command.");
            }
            head.append((char) next);
        }
        String status = head.substring(0, head.indexOf("\r\n"));
        if (!status.matches("HTTP/1\\.[01] (101|200).*")) {
            throw new IOException("The container engine did not start a command: " + status);
        }
    }

    /** Writes to the command's stdin, which stays open until this is closed. */
    void offer(byte[] bytes) {
        try {
            send(bytes);
        } catch (IOException _) {
            // It left without reading, and its output says why.
        }
    }

    private void send(byte[] bytes) throws IOException {
        Channels.newOutputStream(channel).write(bytes);
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    /** The start of what was not stdout, as far as the stream has been read. */
    String stderr() {
        return stderr.toString(UTF_8);
    }

    /** Reads stdout, as {@link InputStream#read(byte[], int, int)} does. */
    int read(byte[] into, int offset, int length) throws IOException {
        try {
            while (leftInFrame == 0) {
                if (!nextFrame()) {
                    return -1;
                }
            }
            int count = in.read(into, offset, (int) Math.min(length, leftInFrame));
            if (count < 0) {
                throw cutShort();
            }
            leftInFrame -= count;
            return count;
        } catch (IOException e) {
            throw explain(e);
        }
    }

    private boolean nextFrame() throws IOException {
        byte[] header = in.readNBytes(FRAME_HEADER_BYTES);
        if (header.length == 0) {
            return false;
        } else if (header.length < FRAME_HEADER_BYTES) {
            throw cutShort();
        }
        long size = Integer.toUnsignedLong(ByteBuffer.wrap(header).getInt(4));
        if (header[0] == STDOUT) {
            leftInFrame = size;
        } else {
            byte[] kept = in.readNBytes(Math.clamp(size, 0, MAX_STDERR_BYTES - stderr.size()));
            stderr.writeBytes(kept);
            in.skipNBytes(size - kept.length);
        }
        return true;
    }

    private static IOException cutShort() {
        return new EOFException("The container engine broke off a command's output.");
    }

    private IOException explain(IOException e) {
        return overdue
                ? new IOException(
                        "A command in the container did not end within %d s. Check the engine's load."
                                .formatted(deadline.toSeconds()),
                        e)
                : e;
    }

    @Override
    public void close() {
        vertx.cancelTimer(timer);
        try {
            channel.close();
        } catch (IOException _) {
            // The descriptor is released all the same.
        }
    }
}
