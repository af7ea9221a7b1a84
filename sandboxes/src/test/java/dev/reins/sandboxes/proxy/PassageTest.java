package dev.reins.sandboxes.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Destination;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

class PassageTest {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final int PATIENCE_MILLIS = 30_000;

    @Test
    void aQuietServerLearnsThatItsClientWasReset() throws IOException {
        try (var host = new ServerSocket(0, 1, LOOPBACK);
                var proxy = ServerSocketChannel.open().bind(new InetSocketAddress(LOOPBACK, 0))) {
            host.setSoTimeout(PATIENCE_MILLIS);
            var client = new Socket(LOOPBACK, proxy.socket().getLocalPort());
            client.setSoTimeout(PATIENCE_MILLIS);
            var rules = new Rules(List.of(new Destination("127.0.0.1", host.getLocalPort(), false)));
            Thread.startVirtualThread(new Passage(proxy.accept(), rules, _ -> {})::serve);
            client.getOutputStream()
                    .write("CONNECT 127.0.0.1:%d HTTP/1.1\r\n\r\n"
                            .formatted(host.getLocalPort())
                            .getBytes(UTF_8));
            try (Socket server = host.accept()) {
                server.setSoTimeout(PATIENCE_MILLIS);
                assertThat(client.getInputStream().read()).isEqualTo('H');

                client.setSoLinger(true, 0);
                client.close();

                assertThat(server.getInputStream().readAllBytes()).isEmpty();
            }
        }
    }
}
