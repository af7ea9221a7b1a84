package dev.reins.sandboxes.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.Destination;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing here connects or looks a name up. */
class RulesTest {
    private final Rules rules = new Rules(List.of(
            new Destination("example.com", null, false),
            new Destination("*.example.org", 443, false),
            new Destination("10.1.1.1", 443, false),
            new Destination("2001:db8:0:0:0:0:0:7", null, false),
            new Destination("model.internal", 8000, true)));

    @ParameterizedTest
    @CsvSource({
        "Example.COM., 22, true", "www.example.com, 443, false", "badexample.com, 443, false",
                "example.com.test, 443, false",
        "a.b.example.org, 443, true", "example.org, 443, false", "badexample.org, 443, false",
                "a.example.org, 80, false",
        "10.1.1.1, 443, true", "10.1.1.1, 80, false", "2001:DB8::7, 80, true", "2001:db8::8, 80, false"
    })
    void aHostIsListedByItsWholeNameAndItsPort(String host, int port, boolean listed) {
        assertThat(rules.lists(host, port)).isEqualTo(listed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.0.0.1",
                "0.0.0.0",
                "10.1.1.2",
                "172.31.255.255",
                "192.168.0.1",
                "169.254.1.1",
                "100.64.0.1",
                "224.0.0.1",
                "::1",
                "::",
                "fe80::1",
                "fd00::1",
                "::ffff:127.0.0.1",
                "64:ff9b::a00:1",
                "2002:a00:1::"
            })
    void onlyATrustedNameLeadsToAPrivateAddress(String address) {
        assertThat(rules.permits("example.com", 443, InetAddress.ofLiteral(address), false))
                .isFalse();
        assertThat(rules.permits("model.internal", 8000, InetAddress.ofLiteral(address), false))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.7, 443, false, true", "172.32.0.0, 443, false, true", "2001:db8::8, 443, false, true",
        "192.0.2.7, 443, true, false", "10.1.1.1, 443, true, true", "10.1.1.1, 80, false, false"
    })
    void aNameLeadsToAnothersPublicAddressOrToOneThatIsListed(
            String address, int port, boolean own, boolean permitted) {
        assertThat(rules.permits("example.com", port, InetAddress.ofLiteral(address), own))
                .isEqualTo(permitted);
    }
}
