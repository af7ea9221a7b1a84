package dev.reins.sandboxes.daytona.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process in a container, leader of its own group, with stderr joined to stdout. daytona-daemon.pl starts it. */
final class Guest implements AutoCloseable {
    /** As the container sees it. */
    final String pid;

    private final SocketChannel daemon;
    private final BufferedReader replies;
    private final FileChannel stdin;
    private final FileChannel stdout;

    Guest(Path socket, Path proc, String directory, List<String> variables, List<String> arguments) throws IOException {
        daemon = SocketChannel.open(UnixDomainSocketAddress.of(socket));
        try {
            replies = new BufferedReader(Channels.newReader(daemon, UTF_8));
            String request = Stream.of(List.of(directory, String.valueOf(variables.size())), variables, arguments)
                    .flatMap(List::stream)
                    .collect(Collectors.joining("\0"));
            daemon.write(UTF_8.encode(request.getBytes(UTF_8).length + "\n" + request));
            String[] started = reply().split(" ");
            pid = started[0];
            stdin = FileChannel.open(proc.resolve("fd/" + started[1]), StandardOpenOption.WRITE);
            stdout = FileChannel.open(proc.resolve("fd/" + started[2]), StandardOpenOption.READ);
            daemon.write(UTF_8.encode("\n"));
        } catch (IOException e) {
            daemon.close();
            throw e;
        }
    }

    /** False if nothing reads the input any more. */
    boolean offer(byte[] bytes, int length) {
        try {
            for (var rest = ByteBuffer.wrap(bytes, 0, length); rest.hasRemaining(); ) {
                stdin.write(rest);
            }
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    boolean offer(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return offer(bytes, bytes.length);
    }

    void endInput() {
        Relay.release(stdin);
    }

    InputStream output() {
        // The channel's own stream would try to seek.
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return stdout.read(ByteBuffer.wrap(into, offset, length));
            }
        };
    }

    /** Waits for the end. -1 means a signal. */
    int status() throws IOException {
        return Integer.parseInt(reply());
    }

    private String reply() throws IOException {
        String line = replies.readLine();
        if (line == null) {
            throw new IOException("The container has ended");
        }
        return line;
    }

    /** Ends any wait on the process, but not the process. */
    @Override
    public void close() {
        Relay.release(daemon, stdin, stdout);
    }
}
