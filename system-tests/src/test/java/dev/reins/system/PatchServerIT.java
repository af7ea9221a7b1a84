package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the patch needs a server of its own for: odd secrets, the host provider and a kill. */
class PatchServerIT {
    private static final String LONGEST_SECRET = Base64.getEncoder()
            .encodeToString(new Random(1)
                    .ints(12 * 1024, 0, 128)
                    .collect(ByteArrayOutputStream::new, ByteArrayOutputStream::write, (_, _) -> {})
                    .toByteArray());

    @AutoClose
    private static Reins reins;

    @BeforeAll
    static void start() throws IOException {
        reins = new Reins("patch")
                .env("LONGEST", LONGEST_SECRET)
                .env("MODE", "100644")
                .config("""
                        secrets: { LONGEST: { env: LONGEST }, MODE: { env: MODE } }
                        launcher: { providers: [local, host] }
                        """)
                .start();
    }

    @Test
    void aPatchThatMaskingSpoilsIsNotServed() {
        Api api = reins.api();
        String id = api.submit(Request.shell("echo x >x").with("secrets", List.of("MODE")));

        assertThat(api.awaitEnd(id, "succeeded").path("warnings").toString()).contains("masking spoilt it");
        api.get("/v1/runs/" + id + "/patch").problem(409, "patch_not_saved");
    }

    @Test
    void theLongestSecretIsFoundAndSurplusWarningsAreCounted() {
        JsonNode run = reins.api()
                .run(Request.shell("echo x >x; for i in $(seq 7); do echo $LONGEST | base64 >$i; done")
                        .with("secrets", List.of("LONGEST"))
                        .with("sandbox.provider", "host"));

        assertThat(run.at("/changes/files").asInt()).as("%s", run).isEqualTo(1);
        assertThat(run.path("warnings")).hasSize(6).last().asString().contains("2 more files");
    }

    @Test
    void aNewOwnerFinishesThePatchAndTheExpectation() throws Exception {
        try (var gate = new Gate()) {
            Request work = Request.shell("seq 3 >x; echo $LONGEST >leak").with("secrets", List.of("LONGEST"));
            String inExpect = reins.api().submit(work.with("expect.command", "echo checking; " + gate.pass()));
            // The patch's job waits at this index until the test opens it.
            String inPatch = reins.api()
                    .submit(work.with("runId", "in-patch")
                            .with("workspace.setup", List.of("git init -q; mkfifo pipe"))
                            .with("command", List.of("sh", "-c", "seq 3 >x; echo $LONGEST >leak; mv pipe .git/index")));
            reins.api().awaitLine(inExpect, "setup", "checking");
            reins.api().awaitLine(inPatch, "control", "\"patch\"");
            Path index = reins.sandboxes().stream()
                    .map(sandbox -> sandbox.resolve("workspace/.git/index"))
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow();

            reins.kill();
            reins.start();
            Exited.run(new ProcessBuilder("tee", index.toString()), "").successfully();
            gate.open();

            for (String id : List.of(inExpect, inPatch)) {
                assertThat(reins.api().awaitEnd(id, "succeeded").path("warnings"))
                        .singleElement()
                        .asString()
                        .contains("leak holds a secret");
                assertThat(reins.api()
                                .get("/v1/runs/" + id + "/patch")
                                .expect(200)
                                .text())
                        .containsOnlyOnce("diff --git")
                        .endsWith("+1\n+2\n+3\n");
            }
            assertThat(gate.arrivals()).isEqualTo(1);
        }
    }
}
