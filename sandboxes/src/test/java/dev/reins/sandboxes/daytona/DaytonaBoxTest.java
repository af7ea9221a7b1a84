package dev.reins.sandboxes.daytona;

import static dev.reins.sandboxes.Specs.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.daytona.twin.Call;
import dev.reins.sandboxes.remote.Box;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DaytonaBoxTest extends OnADouble {
    private static final String EXECUTE = "POST /process/execute";
    private static final String INPUT = "POST /process/session/.*/input";

    @Test
    void badGatewaysDoNoHarmAndAVanishedSandboxIsLostInMidLine() throws Exception {
        Job job = start(
                provider.create("run-1", FIRST),
                sh("echo one; read x; printf tw; sleep 600").interactive());
        try (var transcript = new Transcript(job.follow(0, 0))) {
            transcript.until("one\n");
            var badGateways = daytona.faults().on(EXECUTE).times(3).answer(502);
            daytona.faults().on(EXECUTE).rateLimit(0);
            daytona.faults().on(EXECUTE).loseReply();
            job.send(1, new byte[] {'\n'});
            transcript.until("tw");
            assertThat(badGateways.hits()).isEqualTo(3);

            daytona.vanish("run-1");

            assertThat(transcript.toEnd().stdout()).isEqualTo("one\ntw");
            assertThat(transcript.ending())
                    .isInstanceOf(Spool.Lost.class)
                    .asString()
                    .contains("deleted in Daytona");
        }
    }

    @Test
    void aStoppedSandboxAndADeadDaemonAreToldApart() throws Exception {
        provider.create("run-1", FIRST);
        var box = new DaytonaBox(
                client.withPatience(Duration.ofSeconds(1)),
                client.sandbox("run-1").orElseThrow());

        daytona.killDaemon("run-1");
        assertThatIOException()
                .isThrownBy(() -> box.run("true", PATIENCE))
                .isInstanceOf(Box.Gone.class)
                .withMessageContaining("memory");

        daytona.stop("run-1");
        assertThatIOException()
                .isThrownBy(() -> box.run("true", PATIENCE))
                .isInstanceOf(Box.Gone.class)
                .withMessageContaining("stopped in Daytona");
    }

    @Test
    void aSecretIsSentOnceToEachReaderAndIsNeverEchoed() throws Exception {
        provider.create("run-1", FIRST);
        var box = new DaytonaBox(client, client.sandbox("run-1").orElseThrow());
        String script = "read -r line && echo \"${#line}\"";
        // So that their logs can be searched.
        daytona.faults().on("DELETE /process/session/.*").always().answer(500);

        daytona.faults().on(INPUT).loseReply(502);
        assertThat(box.runWithSecret(script, "canary-1", PATIENCE)).isEqualTo(new Box.Reply(0, "8\n"));
        daytona.faults().on(INPUT).drop();
        assertThat(box.runWithSecret(script, "canary-22", PATIENCE)).isEqualTo(new Box.Reply(0, "9\n"));

        assertThat(daytona.calls(INPUT))
                .extracting(Call::line)
                .hasSizeGreaterThan(2)
                .doesNotHaveDuplicates();
        assertThat(daytona.calls())
                .filteredOn(call -> (call.body() + call.query()).contains("canary"))
                .allMatch(call -> call.line().matches(INPUT));
        assertThat(daytona.inspect("run-1", "find /home/daytona/.daytona /tmp -type f -exec cat {} +"))
                .contains("reins-relay-ready")
                .doesNotContain("canary");
        soon().until(() -> !daytona.inspect("run-1", "ls -A /tmp").contains(".reins-"));
    }

    @Test
    void aJobOutlivesTheSessionThatGaveItsSecretAndCostsNoCallsWhileSilent() throws Exception {
        Sandbox sandbox = provider.create("run-1", FIRST);
        Job job = start(
                sandbox,
                sh("echo $TOKEN; read x; echo alive")
                        .secrets(Map.of("TOKEN", "t"))
                        .interactive());
        try (var transcript = new Transcript(job.follow(0, 0))) {
            transcript.until("t\n");
            soon().until(() -> !daytona.calls("DELETE /process/session/.*").isEmpty());

            // Once the next long poll has begun, the count stands still.
            var last = new AtomicInteger();
            soon().during(Duration.ofSeconds(3)).until(() -> {
                int now = daytona.calls().size();
                return last.getAndSet(now) == now;
            });

            job.send(1, new byte[] {'\n'});
            assertThat(transcript.toEnd().stdout()).isEqualTo("t\nalive\n");
        }
    }

    @Test
    void filesGoBothWaysWholeOrFail(@TempDir Path directory) throws Exception {
        provider.create("run-1", FIRST);
        var box = new DaytonaBox(client, client.sandbox("run-1").orElseThrow());
        var bytes = new byte[8 << 20];
        new Random(1).nextBytes(bytes);
        Path file = Files.write(directory.resolve("file"), bytes);
        String path = "/tmp/a b&c%20é";

        daytona.faults().on("POST /files/.*").answer(502);
        daytona.faults().on("POST /files/.*").drop();
        box.upload(file, path, PATIENCE);
        try (InputStream back = box.download(path, PATIENCE)) {
            assertThat(Arrays.mismatch(back.readAllBytes(), bytes)).isEqualTo(-1);
        }

        daytona.faults().on("GET /files/download").cutAfter(1 << 20);
        try (InputStream cut = box.download(path, PATIENCE)) {
            assertThatIOException().isThrownBy(cut::readAllBytes).withMessageNotContaining("too long");
        }
        assertThatIOException()
                .isThrownBy(() -> box.download("/tmp/missing", PATIENCE))
                .isNotInstanceOf(Box.Gone.class);
    }
}
