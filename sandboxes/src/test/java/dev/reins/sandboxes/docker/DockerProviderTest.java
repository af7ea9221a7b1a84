package dev.reins.sandboxes.docker;

import static dev.reins.sandboxes.Specs.sh;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.RemoteProviderContract;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.fixture.Podman;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DockerProviderTest extends RemoteProviderContract {
    private static final Podman PODMAN = Podman.shared();

    @Override
    protected SandboxProvider newProvider() {
        return new DockerProvider(new DockerSettings(PODMAN.host(), Podman.STOCK_IMAGE, "host", 1.5, 256, 300));
    }

    private static Transcript runIn(Sandbox other, Specs spec) throws Exception {
        Job job = other.job(UUID.randomUUID().toString());
        job.start(spec.build());
        return Transcript.toEnd(job);
    }

    @Test
    void aSandboxHasItsLimitsAndFewCapabilitiesYetInstallsPackages() throws Exception {
        assertThat(output(sh("""
                cd /sys/fs/cgroup
                if [ -e cpu.max ]; then cat cpu.max memory.max pids.max
                else echo $(cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us); cat memory/memory.limit_in_bytes pids/pids.max; fi
                for as in env sudo; do printf '%x\\n' $((0x$($as grep CapEff /proc/self/status | cut -f 2) & ~(1 << 29))); done
                { sudo apt-get update && sudo apt-get install -y greeter; } >/dev/null 2>&1; greet
                """)))
                // CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID and SETUID. Engines differ on AUDIT_WRITE, bit 29.
                .isEqualTo("150000 100000\n268435456\n300\n0\nfb\ngreetings\n");
    }

    @Test
    void besideAReadOnlyJobAVisitorHasNoWayToRootEither() throws Exception {
        Job job = start(sh("echo ready; read -r _").interactive().restraints(new Restraints(true, Map.of(), Map.of())));
        try (var transcript = new Transcript(job.follow(0, 0))) {
            transcript.until("ready");
            assertThat(provider.visit(place, false)
                            .orElseThrow()
                            .run(
                                    List.of("sh", "-c", "whoami; pwd; sudo -n true || echo refused"),
                                    Duration.ofSeconds(30)))
                    .isEqualTo("daytona\n/workspace\nrefused\n");
            job.send(1, new byte[] {'\n'});
            assertThat(transcript.toEnd().ending()).isEqualTo(SUCCESS);
        }
    }

    @Test
    void aJobKilledForMemorySaysSoAndTheSandboxWorksOn() throws Exception {
        assertThat(run(sh("exec tail /dev/zero")).ending()).isEqualTo(new Spool.Exited(137, Spool.Cut.NONE, true));
        assertThat(run(sh("kill -KILL $$")).ending()).isEqualTo(new Spool.Exited(137, Spool.Cut.NONE));
    }

    @Test
    void aSnapshotHoldsFilesButNoSecretAndAStoreAndToolsAreShared(@TempDir Path directory) throws Exception {
        Snapshots snapshots = provider.snapshots().orElseThrow();
        Volumes volumes = provider.volumes().orElseThrow();
        Path tool = Files.createDirectory(directory.resolve("shared-tool"));
        Files.writeString(tool.resolve("version"), "first\n");
        SandboxSpec spec = SandboxSpec.DEFAULT.withVolume("test-store");
        Sandbox cold = provider.create("cold", FencingToken.FIRST, spec);
        assertThat(runIn(
                                cold,
                                sh("""
                echo built >file; echo $KEY; echo $KEY >/tmp/key; echo stored >$STORE/file
                sudo sh -c "echo changed >$TOOL/version"
                """)
                                        .secrets(Map.of("KEY", "s3cret"))
                                        .env(Map.of("STORE", cold.volume().orElseThrow(), "TOOL", cold.toolPath(tool)))
                                        .tools(tool))
                        .stderr())
                .contains("Read-only file system");

        snapshots.save("cold", FencingToken.FIRST, "test-warm");
        provider.destroy("cold");
        assertThat(snapshots.list("test-")).singleElement().satisfies(saved -> {
            assertThat(saved.name()).isEqualTo("test-warm");
            assertThat(saved.bytes()).isBetween(1L, 1_000_000L);
        });
        String image = "localhost/reins-snapshot:test-warm";
        assertThat(PODMAN.run("image", "inspect", image)).doesNotContain("s3cret");
        assertThatThrownBy(() -> provider.create("thief", FencingToken.FIRST, new SandboxSpec(image, null, null, null)))
                .isInstanceOf(SandboxRefusal.class)
                .hasMessageContaining("snapshot of another run");

        Files.writeString(tool.resolve("version"), "second\n");
        Sandbox warm = provider.create("warm", FencingToken.FIRST, spec.withWarm("test-warm"));
        snapshots.delete("test-warm");
        assertThat(runIn(
                                warm,
                                sh("echo $USER; cat file $STORE/file $TOOL/version; sudo grep -rl 's3cre[t]' /tmp /var/lib/reins")
                                        .env(Map.of("STORE", warm.volume().orElseThrow(), "TOOL", warm.toolPath(tool)))
                                        .tools(tool))
                        .stdout())
                .isEqualTo("daytona\nbuilt\nstored\nfirst\n");
        provider.destroy("warm");

        assertThat(volumes.list("test-")).containsExactly("test-store");
        for (int twice = 0; twice < 2; twice++) {
            volumes.delete("test-store");
            snapshots.delete("test-warm");
        }
        assertThat(volumes.list("test-")).isEmpty();
        assertThat(snapshots.find("test-warm")).isEmpty();
    }

    @Test
    void othersContainersAreNeverTouched() throws Exception {
        // As one that somebody started from a snapshot, whose labels it inherits.
        PODMAN.run(
                "create",
                "--name=theirs",
                "--label=dev.reins.sandbox=long-gone",
                "--network=none",
                Podman.STOCK_IMAGE,
                "true");

        assertThat(provider.list("")).containsKey(place).doesNotContainKeys("theirs", "long-gone");
        assertThatIOException()
                .isThrownBy(() -> provider.create("theirs", FencingToken.FIRST))
                .withMessageContaining("not Reins's");
        provider.destroy("theirs");
        assertThat(PODMAN.run("rm", "theirs")).isNotBlank();
    }

    @Test
    void launchersOfOneEngineShareASite() {
        try (SandboxProvider other = newProvider()) {
            assertThat(other.site()).isPresent().isEqualTo(provider.site());
        }
    }

    @Test
    void aMissingImageIsPulledAndABadOneIsRefused() throws Exception {
        try (var registry = new MockRegistry()) {
            var empty = new SandboxSpec(registry.imageWithNoFiles(), null, null, null);
            assertThat(provider.snapshots().orElseThrow().base(empty)).isEqualTo(registry.imageId());

            Map.of(
                            registry.imageWithNoFiles(),
                            "have /bin/sh",
                            registry.imageWithNoFiles() + ":absent",
                            "cannot be pulled",
                            "../containers/x",
                            "not the name of an image")
                    .forEach((image, words) -> assertThatThrownBy(() -> provider.create(
                                    "refused", FencingToken.FIRST, new SandboxSpec(image, null, null, null)))
                            .isInstanceOfSatisfying(
                                    SandboxRefusal.class,
                                    it -> assertThat(it.kind()).isEqualTo(SandboxRefusal.Kind.INVALID))
                            .hasMessageContaining(words));
            assertThat(provider.list("refused")).isEmpty();
        }
    }

    @Test
    void onABridgeAnImageForRootReachesTheHostAsAnotherUser() throws Exception {
        String image = "localhost/reins-test-root:1";
        PODMAN.run("create", "--name=template", "--network=none", Podman.STOCK_IMAGE, "true");
        PODMAN.run(
                "commit",
                "--change=USER=root",
                "--change=ENTRYPOINT=[\"false\"]",
                "--change=VOLUME=/data",
                "template",
                image);
        try (var bridged = new DockerProvider(new DockerSettings(PODMAN.host(), image, "bridged", null, null, null))) {
            assertThat(bridged.probe().orElseThrow()).contains("no network named bridged");
            PODMAN.run("network", "create", "--internal", "bridged");
            Sandbox onBridge = bridged.create("on-bridge", FencingToken.FIRST);
            HostRoute route = bridged.hostRoute().orElseThrow();
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(route.listenOn()), 0), 0);
            server.start();
            try {
                assertThat(runIn(
                                        onBridge,
                                        sh("id -un; curl -sm 20 -o /dev/null -w '%%{http_code}' http://%s:%d/"
                                                .formatted(
                                                        route.reachedAs(),
                                                        server.getAddress().getPort())))
                                .stdout())
                        .isEqualTo("agent\n404");
                assertThatIOException()
                        .isThrownBy(() ->
                                bridged.snapshots().orElseThrow().save("on-bridge", FencingToken.FIRST, "partial"))
                        .withMessageContaining("VOLUME");
            } finally {
                server.stop(0);
                bridged.destroy("on-bridge");
            }
        }
    }
}
