package dev.reins.system.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.AcpAgents;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two launchers on this host, and no viewer. The one with more slots gets every new run, and is lost while runs wait in
 * every {@linkplain Phases phase}. The order only spares it a start.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TakeoverIT {
    private static final int SHORT_TIMEOUT_SECONDS = 3;

    @TempDir
    private static Path hooks;

    @AutoClose
    private static Reins hub;

    @AutoClose
    private static Reins owner;

    @AutoClose
    private static Reins heir;

    private static Api api;

    @TempDir
    private Path scratch;

    @AutoClose
    private final Gate afterSpawn = new Gate();

    @AutoClose
    private final Gate inSetup = new Gate();

    @AutoClose
    private Phases phases;

    private Request justSpawned;
    private String overdue;

    TakeoverIT() throws IOException {}

    @BeforeAll
    static void start() throws Exception {
        Reins.install("codex");
        String path = Phases.pathWithHooks(hooks);
        hub = new Reins("takeover-hub").roles("kafka,gateway,projector").start();
        owner = launcher("takeover-owner", 1000, path).roles("launcher").launch();
        heir = launcher("takeover-heir", 100, path).roles("launcher,gateway").start();
        owner.awaitReady();
        api = hub.api();
    }

    private static Reins launcher(String name, int slots, String path) throws Exception {
        return new Reins(name)
                .joining(hub)
                .env("PATH", path)
                // The run that is held in its creation takes one carrier. Were any other wait to take the second, all
                // would stall.
                .javaOptions("-Djdk.virtualThreadScheduler.parallelism=2")
                .config("launcher: { slots: %d, providers: [local, host], sourceRoots: ['%s'] }\n%s"
                        .formatted(slots, hooks.getParent(), AcpAgents.grokMount()));
    }

    @BeforeEach
    void holdARunInEveryPhase() throws Exception {
        if (ProcessHandle.of(pid()).isEmpty()) {
            owner.start();
        }
        Sandboxes owners = Reins.eventually()
                .until(
                        () -> Sandboxes.like(api, api.submit(Request.shell("true"))),
                        sandboxes -> sandboxes.root().startsWith(owner.data()));
        phases = new Phases(api, scratch);
        phases.enter(owners, scratch);
    }

    @Test
    @Order(1)
    void aPausedOwnersRunsGoOnAndItHarmsNoneWhenItWakes() throws Exception {
        loseOwnerTo("STOP");
        Path copy = Sandboxes.placeOf(api, phases.runOnAHostCopy());
        assertThat(copy).isDirectoryContaining("glob:**/scratch-*");

        Exited.run(new ProcessBuilder("sh", "-c", "kill -s CONT " + pid()), "").successfully();

        Reins.eventually().untilAsserted(() -> assertThat(copy).isDirectoryNotContaining("glob:**/scratch-*"));
        assertNothingWasLostRepeatedOrLeft();
    }

    @Test
    @Order(2)
    void aKilledOwnersRunsGoOn() throws Exception {
        loseOwnerTo("KILL");

        assertNothingWasLostRepeatedOrLeft();
        assertKeyHolderLeaves();
    }

    @Test
    @Order(3)
    void aTerminatedOwnerHandsItsRunsOverWithoutWaitingForItsLease() throws Exception {
        loseOwnerTo("TERM");

        assertNothingWasLostRepeatedOrLeft();
        assertKeyHolderLeaves();
        assertThat(hub.kafka().records("reins.launchers"))
                .filteredOn(record -> Api.parse(new String(record.value(), UTF_8))
                        .path("leaving")
                        .asBoolean())
                .hasSize(1);
    }

    /** An agent sends the signal as its first act, so its launcher is lost just after the spawn. */
    private void loseOwnerTo(String signal) throws Exception {
        overdue = api.submit(Request.shell("true")
                .with("workspace.setup", List.of(inSetup.pass()))
                .with("limits.timeoutSeconds", SHORT_TIMEOUT_SECONDS));
        Sandboxes.placeOf(api, overdue);
        Instant due = Instant.now().plusSeconds(SHORT_TIMEOUT_SECONDS);
        justSpawned = Request.shell("kill -s %s %d; %s; echo once".formatted(signal, pid(), afterSpawn.pass()))
                .with("sandbox.provider", "host");
        submitToBothGateways();
        afterSpawn.awaitArrival();
        // From here on, only a deadline that began anew with the heir would let that run succeed.
        Reins.eventually().until(() -> Instant.now().isAfter(due));
        inSetup.open();
        for (String id : phases.runIds()) {
            Reins.eventually().until(() -> heir.log().contains("Took over run default/" + id));
        }
        afterSpawn.open();
        phases.leave();
    }

    private void assertNothingWasLostRepeatedOrLeft() throws IOException {
        phases.assertAllEndAsIfUndisturbed();
        assertThat(api.awaitEnd(overdue, "failed").at("/error/code").asText()).isEqualTo("timeout");
        assertARedeliveredRunStartedOnce();
        owner.awaitNoSandboxes();
        heir.awaitNoSandboxes();
    }

    private void assertARedeliveredRunStartedOnce() {
        JsonNode ended = api.awaitEnd(justSpawned.id(), "succeeded");
        submitToBothGateways();
        // The scheduler has dealt with the repeats once a later run has ended.
        api.output(Request.shell("true"));

        assertThat(api.show(justSpawned.id())).isEqualTo(ended);
        assertThat(api.stdout(justSpawned.id()).text()).isEqualTo("once\n");
        assertThat(afterSpawn.arrivals()).isOne();
    }

    private void submitToBothGateways() {
        Stream.of(api, heir.api())
                .map(gateway -> CompletableFuture.supplyAsync(
                        () -> gateway.post("/v1/runs", justSpawned), Thread::startVirtualThread))
                .toList()
                .forEach(answer ->
                        assertThat(answer.join().json().path("runId").asText()).isEqualTo(justSpawned.id()));
    }

    private static void assertKeyHolderLeaves() {
        assertThat(heir.data().resolve("key-holders")).doesNotExist();
        Reins.eventually().untilAsserted(() -> {
            try (Stream<Path> files = Files.walk(owner.data().resolve("key-holders"), 2)) {
                assertThat(files)
                        .anyMatch(file -> file.endsWith("holder.log"))
                        .noneMatch(file -> file.endsWith("holder.json"));
            }
        });
    }

    private static long pid() {
        return owner.info().path("pid").asLong();
    }
}
