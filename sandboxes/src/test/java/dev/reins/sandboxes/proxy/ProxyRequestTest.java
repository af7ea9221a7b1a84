package dev.reins.sandboxes.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyRequestTest {
    @Test
    void aPlainRequestGoesToItsUrlsHostWhateverItsHeadersSay() throws IOException {
        assertThat(
                        read(
                                "POST http://a.example?q HTTP/1.1\r\nhost: b.example\r\nProxy-Connection: keep-alive\r\nX: y\r\n\r\nbody"))
                .contains(new ProxyRequest(
                        "a.example", 80, "POST /?q HTTP/1.1\r\nHost: a.example\r\nConnection: close\r\nX: y\r\n\r\n"));
    }

    @Test
    void aTunnelHasNoHead() throws IOException {
        assertThat(read("CONNECT [2001:db8::7]:8443 HTTP/1.0\n\n")).contains(new ProxyRequest("2001:db8::7", 8443, ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "GET / HTTP/1.1",
                "GET http://a.example@b.example/ HTTP/1.1",
                "GET https://a.example/ HTTP/1.1",
                "CONNECT a.example:99999 HTTP/1.1",
                "CONNECT a\u001b.example:443 HTTP/1.1"
            })
    void anythingElseIsNoRequest(String line) throws IOException {
        assertThat(read(line + "\r\n\r\n")).isEmpty();
    }

    @Test
    void aHeadHasABound() throws IOException {
        assertThat(read("CONNECT a.example:443 HTTP/1.1\r\n" + "X: y\r\n".repeat(20_000) + "\r\n"))
                .isEmpty();
    }

    private static Optional<ProxyRequest> read(String text) throws IOException {
        return ProxyRequest.read(new ByteArrayInputStream(text.getBytes(ISO_8859_1)));
    }
}
