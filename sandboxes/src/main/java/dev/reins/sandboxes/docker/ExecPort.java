package dev.reins.sandboxes.docker;

import dev.reins.sandboxes.Port;
import dev.reins.sandboxes.remote.RemoteVisitor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/** A container's port, through one exec for each connection. That needs no route to the container, nor any network. */
final class ExecPort implements Port {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final DockerBox box;
    private final String relay;
    private final Duration life;
    private final Path directory;
    private final ServerSocketChannel listener;

    private ExecPort(DockerBox box, String relay, Duration life) throws IOException {
        this.box = box;
        this.relay = relay;
        this.life = life;
        directory = Files.createTempDirectory("reins-port");
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    }

    static Port open(DockerBox box, String relay, Duration life) throws IOException {
        var port = new ExecPort(box, relay, life);
        try {
            port.listener.bind(UnixDomainSocketAddress.of(port.route().socket()));
        } catch (IOException e) {
            port.close();
            throw e;
        }
        Thread.startVirtualThread(port::accept);
        return port;
    }

    @Override
    public Direct route() {
        return new Direct(directory.resolve("socket"));
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel client = listener.accept();
                Thread.startVirtualThread(() -> join(client));
            }
        } catch (IOException _) {
            close();
        }
    }

    private void join(SocketChannel client) {
        try (client;
                Attachment exec = box.converse(relay, life)) {
            Thread.startVirtualThread(() -> feed(client, exec));
            OutputStream toClient = Channels.newOutputStream(client);
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; (count = exec.read(buffer, 0, buffer.length)) >= 0; ) {
                toClient.write(buffer, 0, count);
            }
        } catch (IOException _) {
            // The client sees its connection close.
        }
    }

    private static void feed(SocketChannel client, Attachment exec) {
        InputStream fromClient = Channels.newInputStream(client);
        byte[] buffer = new byte[BUFFER_BYTES];
        try (exec) {
            for (int count; (count = fromClient.read(buffer)) >= 0; ) {
                exec.offer(Arrays.copyOf(buffer, count));
            }
        } catch (IOException _) {
            // The other direction has ended first.
        }
    }

    /** Open connections last until their clients close them, or their life is over. */
    @Override
    public void close() {
        try {
            listener.close();
            Files.deleteIfExists(route().socket());
            Files.deleteIfExists(directory);
        } catch (IOException _) {
            // What is left is a dead socket's name.
        }
    }

    record Network(DockerBox box, boolean isShared) implements RemoteVisitor.Network {
        @Override
        public Port reach(int port, String relay, Duration life) throws IOException {
            return open(box, relay, life);
        }
    }
}
