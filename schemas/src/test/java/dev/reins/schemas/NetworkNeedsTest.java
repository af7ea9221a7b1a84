package dev.reins.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkNeedsTest {
    private static final NetworkOffer FIREWALL = new NetworkOffer(null, 10);

    @ParameterizedTest
    @CsvSource({
        "GitHub.COM., github.com,",
        "*.Example.com:8443, *.example.com, 8443",
        "192.0.2.7, 192.0.2.7,",
        "localhost:8080, localhost, 8080",
        "[2001:DB8::7]:443, 2001:db8:0:0:0:0:0:7, 443"
    })
    void anEntryIsAHostAndPerhapsAPort(String entry, String host, Integer port) {
        assertThat(needs(Map.of(), entry).listed()).containsExactly(new HostPattern(host, port));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "*",
                "a.*.com",
                "*a.com",
                "https://a.com",
                "a.com/x",
                "a.com:0",
                "a.com:65536",
                "a.com,b.com",
                "a b",
                "a..com",
                "a.com\n",
                "b\u00fccher.example",
                "10.0.0.0/8",
                "256.0.0.1",
                "127.1",
                "010.0.0.1",
                "2130706433",
                "*.0.2.7",
                "2001:db8::7",
                "[a.com]",
                "localhost",
                "127.0.0.1:80",
                "[::1]"
            })
    void anythingElseIsRefusedByItsPlace(String entry) {
        assertThatThrownBy(() -> RequestValidator.check(request(Map.of(), "a.com", entry)))
                .hasMessageStartingWith("`sandbox.network.allow[1]`");
    }

    @Test
    void mcpServersAreListedAndRepositoriesKeptApart() {
        NetworkNeeds needs = needs(Map.of(
                "mcpServers", Map.of("docs", Map.of("url", "http://Docs.example/mcp")),
                "workspace",
                        Map.of("source", Map.of("url", "acme/api"), "skills", List.of(Map.of("url", "/on/host")))));

        assertThat(needs.listed()).containsExactly(new HostPattern("docs.example", 80));
        assertThat(needs.repositories()).containsExactly(new HostPattern("github.com", 443));
    }

    @Test
    void whatCannotPassTheProxyIsRefused() {
        assertThatThrownBy(() -> needs(Map.of("env", Map.of("https_proxy", "x"))))
                .hasMessageContaining("https_proxy");
        assertThatThrownBy(() -> needs(source("git://example.com/a"))).hasMessageStartingWith("`workspace.source.url`");
    }

    @Test
    void aProviderSaysWhatItLacks() {
        assertThat(Offer.UNSTATED.lack(request(Map.of())))
                .map(Offer.Lack::field)
                .contains("sandbox.network.allow");
        assertThat(new NetworkOffer("socat", null)
                        .lack(needs(Map.of()))
                        .orElseThrow()
                        .remedy())
                .startsWith("Install socat");
        assertThat(causeOnAFirewall(Map.of(), "a.com:443")).contains("port");
        assertThat(causeOnAFirewall(Map.of(), "[2001:db8::7]")).contains("IPv6");
        assertThat(causeOnAFirewall(Map.of(), "a.com", "192.0.2.7")).contains("either names or addresses");
        assertThat(causeOnAFirewall(Map.of(), "a b c d e f g h i j".split(" "))).contains("9 hosts");
        assertThat(causeOnAFirewall(source("acme/api"), "a.com")).contains("github.com");
        assertThat(FIREWALL.lack(needs(source("https://git.a.com/x"), "*.a.com")))
                .isEmpty();
    }

    private static String causeOnAFirewall(Map<String, Object> more, String... allow) {
        return FIREWALL.lack(needs(more, allow)).orElseThrow().cause();
    }

    private static Map<String, Object> source(String url) {
        return Map.of("workspace", Map.of("source", Map.of("url", url)));
    }

    private static NetworkNeeds needs(Map<String, Object> more, String... allow) {
        return NetworkNeeds.of(request(more, allow)).orElseThrow();
    }

    private static RunRequest request(Map<String, Object> more, String... allow) {
        var fields = new HashMap<>(more);
        fields.putAll(Map.of("harness", "codex", "prompt", "Hi", "sandbox", Map.of("network", Map.of("allow", allow))));
        return Json.read(Json.bytes(fields), RunRequest.class);
    }
}
