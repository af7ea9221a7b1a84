package dev.reins.sandboxes.daytona;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.SandboxSpec;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The double filters no host, so this checks what Daytona is asked for. */
class FirewallTest extends OnADouble {
    @Test
    void eachTurnsListReplacesTheLast() throws IOException {
        List<Destination> names = hosts("localhost", "*.example.com");
        provider.create("run-1", FIRST, SandboxSpec.DEFAULT.withFirewall(names));
        assertThat(firewall()).isEqualTo(new Firewall(false, Set.of(), Set.of("localhost", "*.example.com")));

        provider.setFirewall("run-1", hosts("127.0.0.1"));
        assertThat(firewall()).isEqualTo(new Firewall(false, Set.of("127.0.0.1/32"), Set.of()));

        provider.setFirewall("run-1", null);
        assertThat(firewall()).isEqualTo(Firewall.OPEN);
    }

    @Test
    void aTierThatOverridesTheListIsFoundOut() throws IOException {
        daytona.settings().tierOne();
        provider.create("run-1", FIRST, SandboxSpec.DEFAULT.withFirewall(hosts("example.com")));

        assertThatThrownBy(() -> provider.setFirewall("run-1", hosts("example.com")))
                .isInstanceOf(SandboxRefusal.class)
                .hasMessageContainingAll("cannot be overridden", "tiers 3");
    }

    @Test
    void namesAndAddressesTogetherMakeNoSandbox() {
        assertThatThrownBy(() -> provider.create(
                        "run-1", FIRST, SandboxSpec.DEFAULT.withFirewall(hosts("example.com", "192.0.2.7"))))
                .hasMessageContaining("only names");
        assertThat(names()).isEmpty();
    }

    private Firewall firewall() throws IOException {
        return client.sandbox("run-1").orElseThrow().firewall();
    }

    private static List<Destination> hosts(String... names) {
        return Stream.of(names).map(name -> new Destination(name, null, false)).toList();
    }
}
