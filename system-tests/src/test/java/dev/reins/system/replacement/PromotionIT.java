package dev.reins.system.replacement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.ImageCheckout;
import dev.reins.system.replacement.Site.Ended;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An image's life as an operator and a thread see it, through the real commands. */
@Tag("image")
class PromotionIT {
    @ParameterizedTest
    @ValueSource(strings = {"daytona", "docker"})
    void aThreadKeepsItsFilesThroughAPromotionAndARollbackAndNoAgentIsInterrupted(String provider, @TempDir Path home)
            throws Exception {
        try (var hub = Site.startHub("promotion");
                var site = new Site("promoted-" + provider, hub);
                var promoted = new Gate();
                var rolledBack = new Gate()) {
            var checkout = new ImageCheckout(home);
            ImageCheckout.makeVolume(site.daytona);
            String config = "--config="
                    + Files.writeString(site.launcher.data().resolve("config.yaml"), """
                    launcher: { pool: promoted-%1$s, providers: [%1$s] }
                    providers:
                      docker: { host: "%2$s", network: host }
                      daytona: { apiUrl: "%3$s" }
                    %4$s  repository: localhost/promotion
                    """.formatted(
                                    provider, Podman.shared().host(), site.daytona.apiUrl(), checkout.release()));
            String one = checkout.nameFor(1);
            checkout.snapshot("publish", config, "--run-id=1").successfully();
            checkout.snapshot("promote", config, one).successfully();
            site.restart();
            String first = site.api.submit(site.turn("one", workThrough(promoted)));
            promoted.awaitArrival();

            checkout.commit("image/sandbox/edition", "two");
            String two = checkout.nameFor(2);
            checkout.snapshot("publish", config, "--run-id=2").successfully();
            checkout.snapshot("promote", config, two).successfully();
            site.restart();
            String second = site.api.submit(site.turn("one", workThrough(rolledBack)));
            assertThat(site.api.show(second).path("status").asText()).isEqualTo("queued");
            promoted.open();
            rolledBack.awaitArrival();

            checkout.snapshot("rollback", config, one).successfully();
            site.restart();
            String third = site.api.submit(site.turn("one", "cat log /etc/edition"));
            rolledBack.open();

            List<Ended> runs = Stream.of(first, second, third)
                    .map(run -> site.await(run, "succeeded"))
                    .toList();
            assertThat(runs.getLast().stdout())
                    .isEqualTo("began in one\nended in one\nbegan in two\nended in two\none");
            assertThat(List.of(promoted.arrivals(), rolledBack.arrivals())).containsOnly(1);
            assertThat(runs.getFirst().warnings()).isEmpty();
            assertThat(runs.get(1).warnings()).containsSubsequence("was replaced", one, two);
            assertThat(runs.getLast().warnings()).containsSubsequence("was replaced", two, one);
            if (provider.equals("daytona")) {
                site.awaitOnly(runs.getLast().place());
            }
        }
    }

    private static String workThrough(Gate gate) {
        return "echo began in $(cat /etc/edition) >>log; %s; echo ended in $(cat /etc/edition) >>log"
                .formatted(gate.pass());
    }
}
