package dev.reins.sandboxes.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** One connection through the proxy. */
record Passage(SocketChannel client, Rules rules, Consumer<String> onBlocked) {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int BUFFER_BYTES = 16 * 1024;
    private static final Duration HEAD_PATIENCE = Duration.ofSeconds(30);

    /** How long a client may go on sending once it has all of its answer. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    /** Ends in an answer of the proxy's own. */
    private static final class Declined extends Exception {
        private static final long serialVersionUID = 1;
        private final String status;

        Declined(String status, String why) {
            super(why);
            this.status = status;
        }
    }

    void serve() {
        try (client) {
            var from = new BufferedInputStream(Channels.newInputStream(client));
            OutputStream to = Channels.newOutputStream(client);
            try {
                ProxyRequest request = readRequest(from);
                try (Socket server = connect(request)) {
                    if (request.head().isEmpty()) {
                        to.write("HTTP/1.1 200 Connection established\r\n\r\n".getBytes(ISO_8859_1));
                    }
                    server.getOutputStream().write(request.head().getBytes(ISO_8859_1));
                    Thread upload = Thread.startVirtualThread(() -> upload(from, server));
                    copy(server.getInputStream(), to);
                    linger(upload);
                }
            } catch (Declined declined) {
                String body = declined.getMessage() + "\n";
                to.write("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
                        .formatted(declined.status, body.length(), body)
                        .getBytes(ISO_8859_1));
                linger(Thread.startVirtualThread(() -> discard(from)));
            }
        } catch (IOException | InterruptedException _) {
            // One side has gone, and the other learns that from the close.
        }
    }

    private ProxyRequest readRequest(InputStream from) throws Declined, InterruptedException {
        var reading = new FutureTask<>(() -> ProxyRequest.read(from));
        Thread.startVirtualThread(reading);
        try {
            return reading.get(HEAD_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .orElseThrow(() -> new Declined(
                            "400 Bad Request", "This proxy takes CONNECT, and requests for http:// URLs."));
        } catch (ExecutionException | TimeoutException _) {
            throw new Declined("408 Request Timeout", "No whole request came.");
        }
    }

    /** Connects to the very addresses that were judged, so a second lookup cannot give others. */
    private Socket connect(ProxyRequest request) throws Declined, IOException {
        if (!rules.lists(request.host(), request.port())) {
            throw blocked(request.authority());
        }
        List<InetAddress> found = lookUp(request.host());
        IOException failure = null;
        for (InetAddress address : found) {
            if (rules.permits(
                    request.host(), request.port(), address, NetworkInterface.getByInetAddress(address) != null)) {
                var server = new Socket();
                try {
                    server.setTcpNoDelay(true);
                    server.setKeepAlive(true);
                    server.connect(new InetSocketAddress(address, request.port()), CONNECT_MILLIS);
                    return server;
                } catch (IOException e) {
                    server.close();
                    failure = e;
                }
            }
        }
        throw failure != null
                ? new Declined(
                        "502 Bad Gateway",
                        "Cannot connect to %s: %s".formatted(request.authority(), failure.getMessage()))
                : blocked("%s (at the private address %s)"
                        .formatted(request.authority(), found.getFirst().getHostAddress()));
    }

    private static List<InetAddress> lookUp(String host) throws Declined {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException _) {
            throw new Declined("502 Bad Gateway", "No address was found for %s.".formatted(host));
        }
    }

    private Declined blocked(String what) {
        onBlocked.accept(what);
        return new Declined("403 Forbidden", "%s is not on this run's sandbox.network.allow.".formatted(what));
    }

    /** A close with input unread is a reset, which may cost the client its answer. */
    private void linger(Thread reader) throws IOException, InterruptedException {
        client.shutdownOutput();
        reader.join(LINGER);
    }

    /** The server is told of a client that was reset too, or it might keep the connection and its place for good. */
    private static void upload(InputStream from, Socket server) {
        try (Closeable _ = server::shutdownOutput) {
            copy(from, server.getOutputStream());
        } catch (IOException _) {
            // The server may have answered without reading it all.
            discard(from);
        }
    }

    private static void discard(InputStream from) {
        try {
            copy(from, OutputStream.nullOutputStream());
        } catch (IOException _) {
            // It is closed, which is all that was waited for.
        }
    }

    private static void copy(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count; (count = from.read(buffer)) >= 0; ) {
            to.write(buffer, 0, count);
        }
    }
}
