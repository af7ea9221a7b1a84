package dev.reins.system.replacement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.daytona.DaytonaAccount;
import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.Firewall;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.daytona.twin.Faults;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.replacement.Site.Ended;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What becomes of threads' sandboxes when a launcher is started with another image or snapshot. */
@Tag("image")
class ReplacementIT {
    /** Its user has another HOME, and no sudo with which to make /workspace on Daytona. */
    private static final String PROMOTED = "localhost/reins-test-promoted:2";

    private static final String WITH_WORKSPACE = "localhost/reins-test-promoted:3";

    private static Reins hub;

    @BeforeAll
    static void start() throws IOException {
        hub = Site.startHub("replacement");
        Podman.shared()
                .run(
                        "run",
                        "--name=promoted",
                        "--network=none",
                        "--user=0",
                        Podman.STOCK_IMAGE,
                        "useradd",
                        "-m",
                        "other");
        Podman.shared().run("commit", "--change=USER=other", "--change=WORKDIR=/home/other", "promoted", PROMOTED);
        Podman.shared()
                .run(
                        "run",
                        "--name=furnished",
                        "--network=none",
                        "--user=0",
                        PROMOTED,
                        "install",
                        "-d",
                        "-o",
                        "other",
                        "/workspace");
        Podman.shared().run("commit", "--change=USER=other", "furnished", WITH_WORKSPACE);
    }

    @AfterAll
    static void stop() {
        hub.close();
    }

    @Test
    void agentsResumeTheirConversationsThoughHomeHasMovedAndStayIfTheWorkspaceWould() throws Exception {
        List<String> harnesses = List.of("codex", "grok");
        try (var site = new Site("moved", hub)) {
            site.daytona.registerSnapshot("bare", PROMOTED);
            site.daytona.registerSnapshot("promoted", WITH_WORKSPACE);
            site.startOnDaytona("snapshot: v1");
            for (String harness : harnesses) {
                Reins.install(harness);
                site.succeed(site.turn(
                        harness, agent(harness, "RUN: echo one >log; echo %s-$((6 * 7))".formatted(harness))));
            }
            site.startOnDaytona("snapshot: bare");
            assertThat(site.refusal(site.turn("codex", "true")))
                    .contains("tied to /workspace", "/home/other/workspace");
            site.startOnDaytona("snapshot: promoted");

            for (String harness : harnesses) {
                Ended second = site.succeed(site.turn(harness, agent(harness, "RUN: echo $HOME; cat log # again")));

                assertThat(second.state().path("result").asText()).contains("/home/other\none");
                assertThat(site.model.saw(harness + "-42", "# again"))
                        .as("the model saw both turns")
                        .isTrue();
            }
        }
    }

    @Test
    void aWarmContainerIsReplacedWithAllItsFilesWhileAnIdleOneAndAPinnedOneStay() throws Exception {
        Podman podman = Podman.shared();
        try (var site = new Site("containers", hub)) {
            site.startOnDocker(Podman.STOCK_IMAGE);
            List<String> setup = List.of("mkdir -p node_modules; echo built >node_modules/dep");
            Ended idle = site.succeed(site.turn("idle", "true").with("workspace.setup", setup));
            Ended pinned = site.succeed(site.turn("pinned", "true").with("sandbox.image", Podman.STOCK_IMAGE));
            Ended first = site.succeed(
                    site.turn("warm", "echo one >log; echo memo >~/memo").with("workspace.setup", setup));
            assertThat(first.place()).endsWith("-w1");
            assertThat(site.succeed(site.turn("warm", "true")).place()).isEqualTo(first.place());
            podman.run("exec", first.place(), "sh", "-c", "echo edited >>/workspace/log");

            site.startOnDocker(PROMOTED);
            Ended second = site.succeed(site.turn("warm", "whoami; cat log ~/memo node_modules/dep"));

            assertThat(second.stdout()).isEqualTo("other\none\nedited\nmemo\nbuilt\n");
            assertThat(second.warnings())
                    .contains("was replaced", Podman.STOCK_IMAGE, PROMOTED)
                    .doesNotContain("gone");
            assertThat(site.succeed(site.turn("warm", "true")).place()).isEqualTo(second.place());
            assertThat(site.succeed(site.turn("pinned", "true")).place()).isEqualTo(pinned.place());
            Reins.eventually()
                    .pollInterval(Duration.ofMillis(500))
                    .untilAsserted(() -> assertThat(podman.run("ps", "--all", "--format={{.Names}}")
                                    .lines())
                            .contains(idle.place(), pinned.place(), second.place())
                            .doesNotContain(first.place()));
        }
    }

    @Test
    void heirsFinishAReplacementFromEachStageThoughTheirConfigurationsDisagree() throws Exception {
        try (var site = new Site("crashes", hub);
                var rebuilding = new Gate()) {
            Faults faults = site.daytona.faults();
            site.startOnDaytona("snapshot: v1");
            Ended first = site.succeed(site.turn("one", "echo one >log")
                    .with("env.REINS_NO_SNAPSHOT", "1")
                    .with("workspace.setup", List.of("[ ! -e log ] || " + rebuilding.pass())));
            site.daytona.inspect(first.place(), "echo edited >>/workspace/log");
            site.startOnDaytona("snapshot: v2");

            Faults.Rule saving = faults.on("POST /process/execute")
                    .containing("evacuate")
                    .after(1)
                    .hang();
            Faults.Rule making = faults.on("POST /sandbox").hang();
            Faults.Rule deleting = faults.on("DELETE /sandbox/.*").hang();
            String run = site.api.submit(site.turn("one", "echo two >>log; cat log"));
            killAt(saving, site);
            site.startOnDaytona("snapshot: v2");
            killAt(making, site);
            site.startOnDaytona("snapshot: v1");
            rebuilding.awaitArrival();
            site.launcher.kill();
            assertThat(site.daytona.calls("DELETE /sandbox/.*")).isEmpty();
            rebuilding.open();
            site.startOnDaytona("snapshot: v1");
            killAt(deleting, site);
            site.startOnDaytona("snapshot: v1");

            Ended second = site.await(run, "succeeded");
            assertThat(second.stdout()).isEqualTo("one\nedited\ntwo\n");
            assertThat(second.warnings()).contains("was replaced: it began from v1, and the configuration names v2");
            site.awaitOnly(second.place());
            assertThat(site.sandboxes("snapshot")).containsValue("v2");

            Ended third = site.succeed(site.turn("one", "cat log"));
            assertThat(third.stdout()).isEqualTo(second.stdout());
            site.awaitOnly(third.place());
            assertThat(site.sandboxes("snapshot")).containsValue("v1");
        }
    }

    @Test
    void aSandboxStaysUntilAllItsFilesAreInANewOne() throws Exception {
        try (var site = new Site("unsaved", hub);
                var rebuilding = new Gate()) {
            site.startOnDaytona("snapshot: v1");
            site.succeed(site.turn("one", "echo one >log")
                    .with("env.REINS_NO_SNAPSHOT", "1")
                    .with("workspace.setup", List.of("[ ! -e log ] || " + rebuilding.pass())));
            String old = site.succeed(site.turn("one", "echo two >>log; mkdir /mnt/reins/2.home.tar.gz"))
                    .place();
            site.startOnDaytona("snapshot: v2");

            Ended behind = site.succeed(site.turn("one", "rmdir /mnt/reins/2.*; mkdir /mnt/reins/-4.home.tar.gz"));
            assertThat(behind.warnings()).contains("due to be replaced", "in no archive");
            Ended unwritten =
                    site.succeed(site.turn("one", "rmdir /mnt/reins/-4.*; sudo sh -c 'umask 77; echo root >>private'"));
            assertThat(unwritten.warnings()).contains("due to be replaced", "exit status 1");
            Ended unreadable = site.succeed(site.turn("one", "sudo chmod 644 private"));
            assertThat(unreadable.warnings()).contains("due to be replaced", "cannot be read", "private");
            assertThat(List.of(behind, unwritten, unreadable))
                    .extracting(Ended::place)
                    .containsOnly(old);

            site.daytona.faults().on("POST /sandbox").answer(400, "Total CPU limit exceeded");
            assertThat(site.await(site.api.submit(site.turn("one", "true")), "failed")
                            .warnings())
                    .contains("the thread keeps it");
            String cancelled = site.api.submit(site.turn("one", "true"));
            rebuilding.awaitArrival();
            site.api.cancel(cancelled);
            assertThat(site.await(cancelled, "cancelled").warnings()).contains("the thread keeps it");
            site.awaitOnly(old);

            rebuilding.open();
            Ended replaced = site.succeed(site.turn("one", "cat log private"));
            assertThat(replaced.stdout()).isEqualTo("one\ntwo\nroot\n");
            site.awaitOnly(replaced.place());
        }
    }

    @Test
    void everyDoubtFailsTheRunAndDeletesNothingAndASandboxWithOnlyTheFirstLabelsIsReplaced() throws Exception {
        try (var site = new Site("doubts", hub);
                var client = new DaytonaClient(
                        new DaytonaAccount(URI.create(site.daytona.apiUrl()), () -> DaytonaDouble.API_KEY, null),
                        Reins.PATIENCE)) {
            DaytonaDouble daytona = site.daytona;
            site.startOnDaytona("snapshot: v1");
            String old = site.succeed(site.turn("one", "echo one >log")).place();
            client.createVolume("another");
            site.startOnDaytona("snapshot: v2, volume: another");
            assertThat(site.refusal(site.turn("one", "true"))).contains(old, "a new one would mount");
            site.startOnDaytona("snapshot: v2");

            Map<String, String> labels = client.sandbox(old).orElseThrow().labels();
            Map.of(
                            "reins.name", "not those that Reins gave it",
                            "reins.base", "started from v1, but its labels say wrong",
                            "reins.store", "its labels say stores/wrong",
                            "reins.volume", "of the volume wrong")
                    .forEach((label, words) -> {
                        daytona.relabel(old, it -> it.put(label, "wrong"));
                        assertThat(site.refusal(site.turn("one", "true"))).contains(old, words);
                        daytona.relabel(old, it -> it.put(label, labels.get(label)));
                    });

            daytona.settings().pageSize(1);
            client.createSandbox(
                    new DaytonaClient.NewSandbox("copy", "v1", labels, List.of(), 15, false, Firewall.OPEN));
            Reins.eventually().until(() -> client.sandboxes(labels).size() == 2);
            assertThat(site.refusal(site.turn("one", "true"))).contains("also on copy");

            daytona.vanish("copy");

            Faults.Rule failed = daytona.faults()
                    .on("GET /volumes/by-name/reins")
                    .always()
                    .reply(JsonObject.of(
                            "id", labels.get("reins.volume"), "state", "error", "errorReason", "no bucket"));
            assertThat(site.refusal(site.turn("one", "true")))
                    .contains("volume reins is in the state error (no bucket)");
            failed.remove();
            assertThat(daytona.calls("DELETE /(sandbox|volumes)/.*")).isEmpty();

            daytona.relabel(
                    old,
                    it -> List.of("reins.base", "reins.store", "reins.volume").forEach(it::remove));
            Ended replaced = site.succeed(site.turn("one", "cat log"));
            assertThat(replaced.stdout()).isEqualTo("one\n");
            assertThat(replaced.warnings()).contains("was replaced: it began from v1");
            site.awaitOnly(replaced.place());
        }
    }

    @Test
    void aStrandedSandboxIsReplacedOnlyIfItsLastArchiveIsWhole() throws Exception {
        try (var site = new Site("stranded", hub)) {
            site.startOnDaytona("snapshot: v1");
            Request saved = site.turn("saved", "echo one >log").with("sandbox.snapshot", "v2");
            List<String> places = Stream.of(
                            saved,
                            site.turn("partial", "sudo sh -c 'umask 77; echo root >private'"),
                            site.turn("unsaved", "echo one >log; mkdir /mnt/reins/1.home.tar.gz"))
                    .map(request -> site.succeed(request).place())
                    .toList();
            places.forEach(site.daytona::stop);
            Reins.eventually()
                    .until(() -> site.sandboxes("state").values().stream().allMatch("stopped"::equals));
            Faults.Rule recovery =
                    site.daytona.faults().on("POST /sandbox/.*/start").always().recoverHost();

            Ended replaced = site.succeed(site.turn("saved", "cat log"));
            assertThat(replaced.stdout()).isEqualTo("one\n");
            assertThat(replaced.warnings()).contains("was replaced", "host recovers", saved.id());
            assertThat(site.sandboxes("snapshot")).containsEntry(replaced.place(), "v2");

            for (String thread : List.of("partial", "unsaved")) {
                site.api.awaitEnd(site.api.submit(site.turn(thread, "true").with("limits.setupSeconds", 2)), "failed");
            }
            recovery.remove();
            assertThat(site.succeed(site.turn("partial", "sudo cat private")).stdout())
                    .isEqualTo("root\n");
            assertThat(site.succeed(site.turn("unsaved", "cat log")).stdout()).isEqualTo("one\n");
            site.awaitOnly(replaced.place(), places.get(1), places.get(2));
        }
    }

    private static void killAt(Faults.Rule call, Site site) throws InterruptedException {
        Reins.eventually().until(() -> call.hits() > 0);
        site.launcher.kill();
    }

    private static Request agent(String harness, String prompt) {
        return Request.of(harness).with("model", "any").with("prompt", prompt);
    }
}
