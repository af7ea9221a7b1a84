package dev.reins.sandboxes.daytona;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Visitor;
import dev.reins.sandboxes.daytona.twin.Call;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DaytonaLifecycleTest extends OnADouble {
    private static final String TOUCH = "POST /sandbox/.*/last-activity";

    @Test
    void aCreateWhoseAnswerIsLostMakesOneSandboxEvenAtTheQuota() throws Exception {
        daytona.faults().on("POST /sandbox").loseReply(504);
        provider.create("run-1", FIRST);
        assertThat(daytona.calls("POST /sandbox")).hasSize(2);

        daytona.settings().cpuQuota(2);
        provider.create("run-1", FIRST);

        assertThat(daytona.sandboxes()).singleElement().satisfies(sandbox -> {
            assertThat(sandbox.getString("snapshot")).isEqualTo("daytona-medium");
            assertThat(sandbox.getInteger("autoStopInterval")).isEqualTo(30);
            assertThat(sandbox.getInteger("autoDeleteInterval")).isEqualTo(-1);
        });
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> provider.create("run-2", FIRST))
                .withMessageContainingAll("Total CPU limit exceeded", "launcher.slots")
                .matches(refusal -> refusal.kind() == SandboxRefusal.Kind.UNAVAILABLE);
    }

    @Test
    void aSandboxThatFailsToStartIsReplacedOnceAndNeverLeft() throws Exception {
        daytona.faults().failNextStart("the runner fell over");
        daytona.faults().failNextStart("the image has no shell");
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> provider.create("run-1", FIRST))
                .withMessageContaining("the image has no shell");
        assertThat(names()).isEmpty();

        daytona.faults().failNextStart("the runner fell over");
        provider.create("run-1", FIRST);
        assertThat(state("run-1")).isEqualTo("started");
    }

    @Test
    void aVisitWakesAnIdleSandboxButDoesNotKeepItAwake() throws Exception {
        try (var eager = new DaytonaProvider(account, settings(Duration.ofMillis(20), PATIENCE))) {
            provider.create("run-1", FIRST);
            provider.release("run-1", FIRST);
            daytona.stop("run-1");
            soon().until(() -> state("run-1").equals("stopped"));
            assertThat(eager.has("run-1")).isTrue();
            assertThat(eager.visit("run-1", false)).isEmpty();

            Visitor visitor = eager.visit("run-1", true).orElseThrow();
            assertThat(visitor.run(List.of("whoami"), PATIENCE)).isEqualTo("daytona\n");
            assertThatExceptionOfType(SandboxRefusal.class)
                    .isThrownBy(() -> visitor.ports().open(2280, false, PATIENCE))
                    .withMessageContaining("for itself");
            assertThat(daytona.calls(".*last-activity.*")).isEmpty();
        }
    }

    @Test
    void anUnknownOrInactiveSnapshotIsTheUsersToMend() {
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> provider.create("run-1", FIRST, new SandboxSpec(null, "team/no such", null, null)))
                .withMessageContainingAll("no snapshot named team/no such", "sandbox.snapshot")
                .matches(refusal -> refusal.kind() == SandboxRefusal.Kind.INVALID);

        daytona.registerSnapshot("old", Podman.STOCK_IMAGE);
        daytona.advance(Duration.ofDays(15));
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> provider.create("run-1", FIRST, new SandboxSpec(null, "old", null, null)))
                .withMessageContainingAll("inactive", "Activate");
        assertThat(names()).isEmpty();
    }

    @Test
    void orphansAreFoundOnEveryPageAndOthersSandboxesAreLeftAlone() throws Exception {
        daytona.settings().pageSize(1);
        // As left by launchers that died straight after asking.
        client.createSandbox(bare("run-1", Labels.identity("run-1")));
        client.createSandbox(bare("run-2", Labels.identity("run-2")));
        client.createSandbox(bare("run-copy", Labels.identity("run-1")));
        soon().until(() -> client.sandboxes(Labels.EVERY_SANDBOX).size() == 3);

        assertThat(provider.list("run-")).containsOnlyKeys("run-1", "run-2");
        assertThat(provider.list("other-")).isEmpty();
        assertThat(provider.find("run-copy", FIRST)).isEmpty();
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> provider.create("run-copy", FIRST))
                .withMessageContaining("Reins did not make");

        daytona.faults().on("DELETE /sandbox/.*").times(2).answer(409, "Sandbox state change in progress");
        provider.destroy("run-1");
        provider.destroy("run-copy");
        assertThat(names()).containsExactlyInAnyOrder("run-2", "run-copy");
    }

    @Test
    void aHeldSandboxIsKeptAliveAndAReleasedOneStopsUntilItIsFound() throws Exception {
        try (var eager = new DaytonaProvider(account, settings(Duration.ofMillis(50), PATIENCE))) {
            var heir = new FencingToken(0, 2);
            output(eager.create("thread", heir), "echo kept >f");
            eager.release("thread", FIRST);

            for (int round = 0; round < 4; round++) {
                daytona.advance(Duration.ofMinutes(20));
                int touches = daytona.calls(TOUCH).size();
                soon().until(() -> daytona.calls(TOUCH).size() > touches + 1);
            }
            assertThat(state("thread")).isEqualTo("started");

            eager.release("thread", heir);
            soon().until(() -> {
                daytona.advance(Duration.ofMinutes(31));
                return state("thread").equals("stopped");
            });
            daytona.advance(Duration.ofDays(8));
            soon().until(() -> state("thread").equals("archived"));

            Sandbox again = eager.find("thread", new FencingToken(1, 1)).orElseThrow();
            assertThat(output(again, "cat f")).isEqualTo("kept\n");
        }
    }

    @Test
    void aRateLimitIsWaitedOutForAsLongAsItSays() throws Exception {
        daytona.faults().on("GET /sandbox").rateLimit(1);

        assertThat(provider.list("run-")).isEmpty();

        List<Call> calls = daytona.calls("GET /sandbox");
        assertThat(calls).hasSize(2);
        assertThat(calls.getLast().at()).isAfterOrEqualTo(calls.getFirst().at().plusSeconds(1));
    }

    @Test
    void aCallThatIsNeverAnsweredEndsAndABare404DecidesNothing() {
        try (var hasty = new DaytonaProvider(account, settings(PATIENCE, Duration.ofSeconds(1)))) {
            daytona.faults().on("GET /sandbox/hung").always().hang();
            daytona.faults().on("GET /sandbox/proxied").always().answer(404);

            assertThatExceptionOfType(SandboxRefusal.class)
                    .isThrownBy(() -> hasty.find("hung", FIRST))
                    .withMessageContainingAll("did not answer", "providers.daytona.apiUrl");
            assertThatExceptionOfType(SandboxRefusal.class).isThrownBy(() -> hasty.find("proxied", FIRST));
        }
    }

    @Test
    void theProbeMakesNoSandboxAndNeverShowsTheKey() {
        assertThat(provider.probe()).isEmpty();

        daytona.faults().on("GET /snapshots/.*").answer(401, "The key %s has expired".formatted(DaytonaDouble.API_KEY));
        assertThat(provider.probe().orElseThrow())
                .contains("has expired", "keySecret")
                .doesNotContain(DaytonaDouble.API_KEY);
        try (var pasted = new DaytonaProvider(account(daytona, "dtn_one\ndtn_two"), DaytonaSettings.DEFAULT)) {
            assertThat(pasted.probe().orElseThrow()).contains("keySecret").doesNotContain("dtn_");
        }
        assertThat(daytona.calls()).extracting(Call::line).containsOnly("GET /snapshots/daytona-medium");
    }

    private static DaytonaClient.NewSandbox bare(String name, Map<String, String> labels) {
        return new DaytonaClient.NewSandbox(name, "daytona-small", labels, List.of(), 15, false, Firewall.OPEN);
    }
}
