package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Chromium;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.SharedServer;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The console in Chromium. The steps are in scenes.mjs, which asks here for its gateway to be killed and started. */
@ExtendWith(SharedServer.class)
class ConsoleIT {
    @Test
    void aPersonStartsWatchesApprovesAndReadsRuns(Reins reins) throws Exception {
        try (Reins gateway = new Reins("console")
                .roles("gateway")
                .joining(reins)
                .config("artifacts: { directory: '%s' }".formatted(reins.data().resolve("artifacts")))
                .launch()) {
            Reins.install("codex");
            ProcessBuilder scenes = Chromium.script("scenes.mjs").redirectErrorStream(true);
            gateway.awaitReady();
            var command = new ProcessBuilder(
                    Reins.ROOT.resolve("bin/reins").toString(),
                    "console",
                    "--data",
                    gateway.data().toString());
            command.environment().remove("REINS_URL");
            scenes.environment()
                    .putAll(Map.of(
                            "LINK", Exited.run(command, "").successfully().strip(),
                            "OTHER_URL", reins.api().url().toString(),
                            "OTHER_TOKEN", reins.api().token()));

            play(scenes.start(), gateway);

            assertThat(gateway.log())
                    .contains("reins console")
                    .doesNotContain(gateway.api().token());
        }
    }

    private static void play(Process scenes, Reins gateway) throws IOException, InterruptedException {
        var said = new StringBuilder();
        try (BufferedReader lines = scenes.inputReader();
                BufferedWriter answers = scenes.outputWriter()) {
            for (String line; (line = lines.readLine()) != null; ) {
                said.append(line).append('\n');
                if (line.startsWith("gateway: ")) {
                    if (line.endsWith("kill")) {
                        gateway.kill();
                    } else {
                        gateway.start();
                    }
                    answers.append("done\n").flush();
                }
            }
            assertThat(scenes.waitFor()).as(said.toString()).isZero();
        } finally {
            scenes.destroy();
        }
    }

    @Test
    void itsFilesNeedNoTokenAndNothingElseOfTheJarIsServed(Reins reins) {
        Api stranger = reins.api().withToken(null);
        Answer page = stranger.get("/").expect(200);
        assertThat(page.header("Content-Security-Policy"))
                .startsWith("default-src 'none'")
                .doesNotContain("unsafe");
        stranger.get("/", "If-None-Match", page.header("ETag")).expect(304);
        assertThat(stranger.get("/console/preact-licence.txt").text()).contains("MIT");
        stranger.get("/console/absent.js").problem(404, "not_found");
        stranger.get("/console/..%2Flogback.xml").problem(404, "not_found");
    }
}
