package dev.reins.sandboxes.daytona.twin;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A listener on loopback whose connections are carried on to another. */
final class Relay {
    interface Visit {
        void serve(Socket client) throws IOException;
    }

    private final ServerSocket listener;

    Relay(World world, ServerSocket listener, Visit visit) {
        this.listener = listener;
        world.background(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    world.background(() -> {
                        try (client) {
                            visit.serve(client);
                        } catch (IOException _) {
                            // The client sees its connection close.
                        }
                    });
                }
            } catch (IOException _) {
                // The listener was closed.
            }
        });
    }

    static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 128, InetAddress.getLoopbackAddress());
    }

    static Socket connect(int port) throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    /** Carries bytes both ways until the server has no more to say. */
    static void join(World world, Socket client, Socket server) throws IOException {
        try (server) {
            world.background(() -> {
                try {
                    client.getInputStream().transferTo(server.getOutputStream());
                    server.shutdownOutput();
                } catch (IOException _) {
                    release(server);
                }
            });
            server.getInputStream().transferTo(client.getOutputStream());
        }
    }

    static void release(Closeable... resources) {
        for (Closeable resource : resources) {
            try {
                resource.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    void close() {
        release(listener);
    }
}
