package dev.reins.sandboxes.docker;

import static dev.reins.sandboxes.Specs.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.remote.Box;
import dev.reins.sandboxes.remote.BoxOptions;
import dev.reins.sandboxes.remote.RemoteSandbox;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The sandbox in boxes that the contract's image and a sound connection do not show. */
@Execution(ExecutionMode.CONCURRENT)
class RemoteSandboxTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Engine engine = new Engine(Podman.shared()::socket);
    private DockerBox box;

    private void startBox(String user) {
        String id = Podman.shared()
                .run(
                        "run",
                        "--detach",
                        "--network=none",
                        "--user=" + user,
                        "--env=TOOL_HOME=it's here",
                        "--env=PATH=/opt/node/bin:/usr/bin:/bin",
                        Podman.STOCK_IMAGE,
                        "sh",
                        "-c",
                        "sleep 600 & wait")
                .strip();
        box = new DockerBox(engine, id);
    }

    @AfterEach
    void removeBox() {
        Podman.shared().run("rm", "--force", "--time=0", box.id());
        engine.close();
    }

    private static Job start(Sandbox sandbox, Specs spec) throws IOException {
        Job job = sandbox.job(UUID.randomUUID().toString());
        job.start(spec.build());
        return job;
    }

    private static String output(Sandbox sandbox, Specs spec) throws Exception {
        Transcript result = Transcript.toEnd(start(sandbox, spec));
        return result.stdout() + result.stderr();
    }

    @Test
    void withNoRootJobsRunAsTheImagesUserAndWhatNeedsRootIsRefused(@TempDir Path tools) throws Exception {
        Path tool = Files.createDirectory(tools.resolve("tool"));
        startBox("4321:4321");
        Sandbox sandbox = RemoteSandbox.create(box, "plain", FencingToken.FIRST, BoxOptions.DEFAULT);
        Files.writeString(tool.resolve("version"), "1\n");
        sandbox.fillWorkspace(directory -> {
            Path odd = Files.writeString(Path.of(URI.create(directory.toUri() + "a%FF%C3%A9+%25")), "odd\n");
            Files.createSymbolicLink(directory.resolve("link"), odd.getFileName());
        });
        sandbox.write(List.of(new SandboxFile(SandboxFile.Root.HOME, "a/b", "b\n".getBytes(UTF_8), false)));

        assertThat(sandbox.workspace()).isEqualTo(sandbox.home() + "/workspace");
        assertThat(output(
                        sandbox,
                        sh("id -u; LC_ALL=C ls -b; cat link ~/a/b %s/version".formatted(sandbox.toolPath(tool)))
                                .tools(tool)))
                .isEqualTo("4321\na\\377\\303\\251+%\nlink\nodd\nb\n1\n");
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> start(sandbox, sh("true").restraints(Restraints.AS_ROOT)))
                .withMessageContaining("no passwordless sudo");
    }

    @Test
    void aProgramThatTheImageLacksIsNamedAndADamagedUploadIsNotUsed() throws Exception {
        startBox("root");
        box.run("mv /usr/bin/flock /", PATIENCE);
        assertThatExceptionOfType(SandboxRefusal.class)
                .isThrownBy(() -> RemoteSandbox.create(box, "bare", FencingToken.FIRST, BoxOptions.DEFAULT))
                .withMessageContaining("lacks flock (package util-linux).");
        assertThat(RemoteSandbox.find(box, "bare", FencingToken.FIRST, BoxOptions.DEFAULT))
                .isEmpty();

        box.run("mv /flock /usr/bin", PATIENCE);
        var line = new Line() {
            @Override
            public void upload(Path file, String path, Duration deadline) throws IOException {
                super.upload(file, path, deadline);
                box.run("truncate -s -1 " + path, deadline);
            }
        };
        Sandbox sandbox = RemoteSandbox.create(line, "bare", FencingToken.FIRST, BoxOptions.DEFAULT);
        assertThatIOException()
                .isThrownBy(
                        () -> sandbox.fillWorkspace(directory -> Files.write(directory.resolve("f"), noise(100_000))))
                .withMessageContaining("SHA-256 differs");
    }

    @Test
    void throughSudoAndLostRepliesAJobRunsOnceWithTheImagesVariablesAndEveryByteArrives() throws Exception {
        startBox("daytona");
        var line = new Line() {
            @Override
            public Reply runWithSecret(String script, String secret, Duration deadline) throws IOException {
                Reply reply = super.runWithSecret(script, secret, deadline);
                if (calls.get() % 2 == 0) {
                    throw new IOException("502");
                }
                return reply;
            }

            @Override
            public InputStream open(String script, Duration deadline) throws IOException {
                try (InputStream whole = super.open(script, deadline)) {
                    byte[] reply = whole.readAllBytes();
                    assertThat(reply.length).isLessThan(1 << 20);
                    return new ByteArrayInputStream(Arrays.copyOf(reply, reply.length / (1 + calls.get() % 2)));
                }
            }
        };
        Sandbox sandbox = RemoteSandbox.create(line, "flaky", FencingToken.FIRST, BoxOptions.DEFAULT);
        byte[] noise = noise(1_500_000);

        Transcript result = Transcript.toEnd(start(
                sandbox,
                sh("cat; echo \"$(id -un) $TOOL_HOME $PATH\" >>said; cat said >&2")
                        .stdin(noise)));

        assertThat(result.stdoutBytes()).isEqualTo(noise);
        assertThat(result.stderr()).isEqualTo("daytona it's here /opt/node/bin:/usr/bin:/bin\n");
    }

    @Test
    void aSilentJobCostsNoCallsAndFinishedPollsLeaveNoReader() throws Exception {
        startBox("daytona");
        var line = new Line();
        Job job = start(
                RemoteSandbox.create(line, "silent", FencingToken.FIRST, BoxOptions.DEFAULT),
                sh("cat").interactive());
        int before = line.calls.get();
        Spool spool = job.follow(0, 0);
        for (int look = 0; look < 50; look++) {
            assertThat(spool.next(Duration.ofMillis(2))).isEqualTo(new Spool.Quiet());
            spool.wake();
            assertThat(spool.next(PATIENCE)).isEqualTo(new Spool.Quiet());
        }
        // One that found nothing, and the one that waits.
        assertThat(line.calls.get() - before).isLessThanOrEqualTo(2);

        try (var transcript = new Transcript(spool)) {
            job.send(1, "a".getBytes(UTF_8));
            transcript.until("a");
            job.send(2, new byte[0]);
            transcript.toEnd();
        }
        assertThat(box.run("ps -eo comm", PATIENCE).output().lines()).doesNotContain("tail", "flock", "dd", "sudo");
    }

    @Test
    void aCopyOfAReadiedBoxHasItsFilesButNeitherItsJobsNorItsFence() throws Exception {
        startBox("root");
        var late = new FencingToken(3, 7);
        Sandbox source = RemoteSandbox.create(box, "source", late, BoxOptions.DEFAULT);
        Job setup = source.job("setup");
        setup.start(sh("id -un | tee built /tmp/left").build());
        assertThat(Transcript.toEnd(setup).stdout()).isEqualTo("agent\n");

        RemoteSandbox.readyForSnapshot(box, "source", late);
        assertThat(box.run("ls -A /tmp; grep -r agent /var/lib/reins/jobs", PATIENCE)
                        .output())
                .isEmpty();
        assertThat(output(source, sh("sudo -n cat built"))).isEqualTo("agent\n");

        assertThat(RemoteSandbox.find(box, "copy", FencingToken.FIRST, BoxOptions.DEFAULT))
                .isEmpty();
        Job again = RemoteSandbox.create(box, "copy", FencingToken.FIRST, BoxOptions.DEFAULT)
                .job("setup");
        again.start(sh("id -un; cat built").build());
        assertThat(Transcript.toEnd(again).stdout()).isEqualTo("agent\nagent\n");
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    /** The connection to the box, as that of a provider that cannot stream. It counts the scripts. */
    private class Line implements Box {
        final AtomicInteger calls = new AtomicInteger();

        @Override
        public Reply run(String script, Duration deadline) throws IOException {
            calls.incrementAndGet();
            return box.run(script, deadline);
        }

        @Override
        public Reply runWithSecret(String script, String line, Duration deadline) throws IOException {
            calls.incrementAndGet();
            return box.runWithSecret(script, line, deadline);
        }

        @Override
        public boolean streams() {
            return false;
        }

        @Override
        public InputStream open(String script, Duration deadline) throws IOException {
            calls.incrementAndGet();
            return new ByteArrayInputStream(box.run(script, deadline).output().getBytes(UTF_8));
        }

        @Override
        public void upload(Path file, String path, Duration deadline) throws IOException {
            box.upload(file, path, deadline);
        }

        @Override
        public InputStream download(String path, Duration deadline) throws IOException {
            return box.download(path, deadline);
        }
    }
}
