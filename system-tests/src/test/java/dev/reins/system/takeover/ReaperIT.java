package dev.reins.system.takeover;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.launcher.SandboxNames;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.local.LocalProvider;
import dev.reins.schemas.RunKey;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A launcher that returns to a directory which holds sandboxes of every kind. The hub's own launcher stands in meanwhile. */
class ReaperIT {
    @AutoClose
    private static Reins hub;

    @AutoClose
    private static Reins launcher;

    @AutoClose
    private static Gate live;

    @AutoClose
    private static Gate inOrphan;

    @AutoClose
    private static Gate inCancelled;

    private static Api api;
    private static Sandboxes sandboxes;
    private static String running;
    private static String cancelled;
    private static Path orphan;
    private static Path foreign;
    private static Path unlabelled;
    private static Path probe;

    @BeforeAll
    static void leaveAndReturn() throws Exception {
        hub = new Reins("reaper-hub").start();
        api = hub.api();
        live = new Gate();
        inOrphan = new Gate();
        inCancelled = new Gate();
        launcher = new Reins("reaper")
                .roles("launcher")
                .joining(hub)
                .config("launcher: { pool: reaper }")
                .start();
        running = api.submit(inPool("echo kept >file; %s; cat file".formatted(live.pass())));
        cancelled = api.submit(inPool(inCancelled.pass()));
        api.output(inPool("echo first turn >file").with("threadId", "idle"));
        live.awaitArrival();
        inCancelled.awaitArrival();
        sandboxes = Sandboxes.like(api, running);
        launcher.stop();

        api.cancel(cancelled);
        api.awaitEnd(cancelled, "cancelled");
        Reins.eventually()
                .until(() -> hub.kafka().records("reins.assignments").stream()
                        .anyMatch(record -> record.key().endsWith(cancelled) && record.value() == null));
        orphan = sandboxes.of("never-submitted");
        foreign = new Sandboxes(sandboxes.root(), new SandboxNames("reins-000000000000-")).of("never-submitted");
        probe = sandboxes.root().resolve("probe-local.sandbox");
        unlabelled = Files.writeString(
                Files.createDirectory(sandboxes.of("lookalike")).resolve("file"), "");
        try (var provider = new LocalProvider(sandboxes.root(), List.of(), List.of())) {
            provider.create(foreign.toString(), FencingToken.FIRST);
            provider.create(probe.toString(), FencingToken.FIRST);
            provider.create(orphan.toString(), FencingToken.FIRST)
                    .job("agent")
                    .start(new JobSpec(
                            List.of("sh", "-c", inOrphan.pass()),
                            Map.of(),
                            Map.of(),
                            new byte[0],
                            false,
                            List.of(),
                            4096,
                            Duration.ZERO,
                            Restraints.NONE));
        }
        inOrphan.awaitArrival();
        launcher.start();
        Reins.eventually().until(() -> Files.notExists(orphan) && Files.notExists(sandboxes.of(cancelled)));
    }

    /** The fixture's clean-up would refuse it too. */
    @AfterAll
    static void removeTheLookalike() throws IOException {
        Files.delete(unlabelled);
    }

    @Test
    void anOrphanGoesWithItsProcessesAndSoDoesAnAbandonedProbe() throws IOException {
        inOrphan.awaitDeath();
        assertThat(probe).doesNotExist();
    }

    @Test
    void aRunThatWasCancelledWhileItsHostWasAwayHasItsAgentEnded() throws IOException {
        inCancelled.awaitDeath();
        assertThat(launcher.log())
                .contains("Removed the sandbox " + sandboxes.names().of(RunKey.of(cancelled)));
    }

    @Test
    void aLiveRunsSandboxIsUntouched() throws IOException {
        live.open();

        api.awaitEnd(running, "succeeded");
        assertThat(api.stdout(running).text()).isEqualTo("kept\n");
    }

    @Test
    void anIdleThreadsSandboxIsUntouched() {
        assertThat(api.output(inPool("cat file").with("threadId", "idle"))).isEqualTo("first turn\n");
    }

    @Test
    void anotherInstallationsSandboxAndAnUnlabelledDirectoryAreUntouched() {
        assertThat(foreign.resolve("workspace")).exists();
        assertThat(unlabelled).exists();
    }

    @Test
    void aFailedTeardownIsRetried() throws IOException {
        try (var gate = new Gate()) {
            String id = api.submit(inPool(gate.pass()));
            gate.awaitArrival();
            Path place = sandboxes.of(id);
            // The provider refuses to remove a directory that lacks its label.
            Path label = place.resolve("reins-local");
            Files.delete(label);
            gate.open();
            api.awaitEnd(id, "succeeded");
            Reins.eventually().until(() -> launcher.log().contains("Cannot remove the sandbox " + place));

            Files.createFile(label);

            Reins.eventually().untilAsserted(() -> assertThat(place).doesNotExist());
        }
    }

    private static Request inPool(String script) {
        return Request.shell(script).with("pool", "reaper");
    }
}
