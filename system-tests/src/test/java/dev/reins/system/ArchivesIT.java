package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A thread outlives its sandbox. Its turns are all submitted at once, since the shared server soon forgets an idle one. */
@ExtendWith(SharedServer.class)
class ArchivesIT {
    private final String thread = "thread-" + UUID.randomUUID();
    private final Api api;

    ArchivesIT(Reins reins) {
        api = reins.api();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void codexResumesInANewContainerWithItsWorkAndRebuiltDependenciesAndTheStoreExpires() throws IOException {
        try (var between = new Gate()) {
            Request first = Docker.on(turn(Request.codex("RUN: echo sum-$((6 * 7)) >>log; rm generated; git init -q")))
                    .with("secrets", List.of("API_TOKEN"))
                    .with("env.WORD", "built")
                    .with("workspace.packages", List.of("greeter"))
                    .with(
                            "workspace.setup",
                            List.of(
                                    "mkdir -p node_modules; echo $WORD >node_modules/dep; echo setup >>log; touch generated"));
            Request second = turn(Request.codex(
                    "RUN: greet; cat log node_modules/dep; ls -A; zcat /mnt/reins/* | grep -ac 's3cret-[7]f4c'"));
            submitWithAPause(first, between, second);
            JsonNode before = api.awaitEnd(first.id(), "succeeded");
            String sandbox = placeOf(first);
            between.awaitArrival();
            Podman.shared().run("rm", "--force", "--time=0", sandbox);
            between.open();

            JsonNode after = api.awaitEnd(second.id(), "succeeded");
            assertThat(before.path("warnings")).isEmpty();
            assertThat(after.path("result").asText())
                    .contains("greetings\nsetup\nsum-42\nbuilt\n.git\nlog\nnode_modules\n0");
            assertThat(after.path("warnings").toString())
                    .contains("sandbox was gone", first.id(), "node_modules")
                    .doesNotContain("is lost");
            assertThat(sessionOf(second)).isEqualTo(sessionOf(first));
            assertThat(after.at("/changes/files").asInt(-1)).isZero();
            Reins.eventually()
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() ->
                            assertThat(Podman.shared().run("volume", "ls")).doesNotContain(sandbox));
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aFailedSaveAStaleArchiveAndADamagedOneAreAllToldOf() throws IOException {
        try (var lostAt = new Gate();
                var damagedAt = new Gate()) {
            Request failed = Docker.on(turn("echo one >log; false"));
            Request otherImage =
                    turn("true").with("sandbox.provider", "docker").with("sandbox.image", "localhost/other:1");
            Request unsaved = turn("echo two >>log; mkdir /mnt/reins/3.home.tar.gz");
            Request lost = turn("rmdir /mnt/reins/3.*; echo three >>log; " + lostAt.pass());
            Request restored = turn("cat log");
            Request damaging = turn("echo >>/mnt/reins/5.home.tar.gz; " + damagedAt.pass());
            Request refused = turn("true");
            List.of(failed, otherImage, unsaved, lost, restored, damaging, refused)
                    .forEach(api::submit);
            lostAt.awaitArrival();
            Podman.shared().run("rm", "--force", "--time=0", placeOf(lost));
            damagedAt.awaitArrival();
            Podman.shared().run("rm", "--force", "--time=0", placeOf(damaging));

            assertThat(api.awaitEnd(otherImage.id(), "failed")
                            .at("/error/message")
                            .asText())
                    .contains("sandbox.image", "differs");
            assertThat(api.awaitEnd(unsaved.id(), "succeeded").path("warnings").toString())
                    .contains("files were not saved");
            assertThat(api.awaitEnd(lost.id(), "failed").at("/error/code").asText())
                    .isEqualTo("sandbox_lost");
            assertThat(api.awaitEnd(restored.id(), "succeeded").path("warnings").toString())
                    .contains(failed.id(), "is lost");
            assertThat(api.stdout(restored.id()).text()).isEqualTo("one\n");
            assertThat(api.awaitEnd(refused.id(), "failed").at("/error/message").asText())
                    .contains(restored.id(), "damaged");
        }
    }

    /** A run outside the thread holds the second turn's concurrency key until the gate opens. */
    private void submitWithAPause(Request first, Gate pause, Request second) {
        List.of(first, Request.shell(pause.pass()), second)
                .forEach(run -> api.submit(run.with("concurrencyKey", thread)));
    }

    private String sessionOf(Request run) {
        return api.journal(run.id()).texts("stdout").stream()
                .map(Api::parse)
                .filter(line -> line.has("thread_id"))
                .findFirst()
                .orElseThrow()
                .path("thread_id")
                .asText();
    }

    private String placeOf(Request run) {
        return Sandboxes.placeOf(api, run.id()).toString();
    }

    private Request turn(String script) {
        return turn(Request.shell(script));
    }

    private Request turn(Request request) {
        return request.with("threadId", thread);
    }
}
