package dev.reins.system.takeover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A pool with launchers on two hosts. One has a host name of its own, in a namespace, and so another host id. */
@ExtendWith(SharedServer.class)
class LostHostIT {
    private static final String CONFIG = "launcher: { pool: two-hosts, slots: %d, providers: [host] }";
    private static final String[] ELSEWHERE = {
        "unshare", "--map-root-user", "--uts", "sh", "-c", "hostname elsewhere && exec \"$@\"", "sh"
    };

    @Test
    void runsSaySoAndAreCancelledOrWaitForTheHostOrMoveIfTheyHaveNoSandbox(Reins hub) throws Exception {
        assumeTrue(Exited.run(new ProcessBuilder(ELSEWHERE), "").status() == 0, "a UTS namespace can be made");
        Api api = hub.api();
        try (var near = new Reins("host-near")
                        .roles("launcher")
                        .joining(hub)
                        .config(CONFIG.formatted(10))
                        .launch();
                var far = new Reins("host-far")
                        .roles("launcher")
                        .joining(hub)
                        .config(CONFIG.formatted(100))
                        .under(ELSEWHERE)
                        .start();
                var later = new Gate();
                var never = new Gate()) {
            near.awaitReady();
            Reins.eventually()
                    .until(() ->
                            Sandboxes.placeOf(api, api.submit(inPool("true"))).startsWith(far.data()));
            String waiting = api.submit(inPool("word=$SRANDOM; echo $word; %s; echo $word".formatted(later.pass())));
            String cancelled = api.submit(inPool(never.pass()));
            later.awaitArrival();
            never.awaitArrival();

            far.kill();
            String unplaced = api.submit(inPool("pwd"));

            api.awaitEnd(unplaced, "succeeded");
            assertThat(api.stdout(unplaced).text()).startsWith(near.data().toString());
            assertThat(hub.kafka().journal(unplaced).getFirst().get("epoch"))
                    .as("the epoch after the lost owner's and the stand-in's")
                    .isEqualTo(3L);
            Reins.eventually()
                    .untilAsserted(
                            () -> assertThat(api.show(waiting).path("detail").asText())
                                    .contains("launcher is gone"));
            api.cancel(cancelled);
            api.awaitEnd(cancelled, "cancelled");
            assertThat(Sandboxes.placeOf(api, cancelled)).exists();

            far.start();

            never.awaitDeath();
            Reins.eventually()
                    .untilAsserted(
                            () -> assertThat(api.show(waiting).path("detail").asText())
                                    .doesNotContain("launcher is gone"));
            later.open();
            api.awaitEnd(waiting, "succeeded");
            List<String> words = api.journal(waiting).texts("stdout");
            assertThat(words).hasSize(2).containsOnly(words.getFirst());
            far.awaitNoSandboxes();
            far.stop();
            near.stop();
        }
    }

    @Test
    void aDaytonaRunAndItsThreadGoOnFromAnotherHostAndThenInAnotherSandbox(Reins hub) throws Exception {
        assumeTrue(Exited.run(new ProcessBuilder(ELSEWHERE), "").status() == 0, "a UTS namespace can be made");
        Api api = hub.api();
        try (var daytona = DaytonaDouble.start();
                var far = atSite("site-far", hub, daytona).under(ELSEWHERE).start();
                var near = atSite("site-near", hub, daytona);
                var later = new Gate();
                var never = new Gate()) {
            Request first = turnAtSite("word=$SRANDOM; echo $word; %s; echo $word | tee word".formatted(later.pass()));
            Request lost = turnAtSite("rm word; " + never.pass());
            Request restored = turnAtSite("cat word");
            List.of(first, lost, restored).forEach(api::submit);
            String sandbox = Sandboxes.placeOf(api, first.id()).toString();
            near.start();
            later.awaitArrival();
            far.kill();
            later.open();

            assertThat(api.awaitEnd(first.id(), "succeeded").path("warnings")).isEmpty();
            List<String> words = api.journal(first.id()).texts("stdout");
            assertThat(words).hasSize(2).containsOnly(words.getFirst());
            never.awaitArrival();
            daytona.vanish(sandbox);

            assertThat(api.awaitEnd(lost.id(), "failed").at("/error/code").asText())
                    .isEqualTo("sandbox_lost");
            assertThat(api.awaitEnd(restored.id(), "succeeded").path("warnings").toString())
                    .contains("sandbox was gone", first.id());
            assertThat(api.journal(restored.id()).texts("stdout")).containsExactly(words.getFirst());
            near.stop();
        }
    }

    private static Reins atSite(String name, Reins hub, DaytonaDouble daytona) throws IOException {
        return new Reins(name)
                .roles("launcher")
                .joining(hub)
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .config("launcher: { pool: one-site, providers: [daytona] }\nproviders: { daytona: %s }"
                        .formatted(Daytona.settings(daytona)));
    }

    private static Request turnAtSite(String script) {
        return Request.shell(script).with("pool", "one-site").with("threadId", "at-one-site");
    }

    private static Request inPool(String script) {
        return Request.shell(script).with("pool", "two-hosts");
    }
}
