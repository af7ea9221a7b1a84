package dev.reins.sandboxes.local;

import static dev.reins.sandboxes.Specs.command;
import static dev.reins.sandboxes.Specs.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.Transcript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class LocalProviderTest extends DirectoryProviderContract {
    @Override
    protected SandboxProvider newProvider() {
        return new LocalProvider(newRoot(), List.of(), List.of(data));
    }

    private void reopen(List<Path> mounts, List<Path> hidden) throws IOException {
        provider.close();
        provider = new LocalProvider(newRoot(), mounts, hidden);
        sandbox = provider.create(place, FencingToken.FIRST);
    }

    @Test
    void theJobIsNotRootInsideOrOnTheHost() throws Exception {
        assertThat(
                        output(
                                sh(
                                        "id -un; id -u; pwd; echo ~; touch made; grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status")))
                .isEqualTo("agent\n1000\n/workspace\n/home/agent\nCapPrm:\t%1$s\nCapEff:\t%1$s\nNoNewPrivs:\t1\n"
                        .formatted("0".repeat(16)));
        assertThat(Files.getAttribute(Path.of(place, "workspace/made"), "unix:uid"))
                .isNotEqualTo(0);
    }

    @Test
    void onlyTheNetworkNamespaceIsShared() throws Exception {
        for (String kind : List.of("pid", "ipc", "uts", "user", "mnt", "net")) {
            String link = "/proc/self/ns/" + kind;
            boolean shared = output(command("readlink", link)).equals(Files.readSymbolicLink(Path.of(link)) + "\n");
            assertThat(shared).as(kind).isEqualTo(kind.equals("net"));
        }
    }

    @Test
    void theJobSeesNoPrivatePathOfTheHostAndNoSpool() throws Exception {
        assertThat(output(command(
                        "sh",
                        "-c",
                        "for path; do [ ! -e \"$path\" ] || echo \"$path\"; done",
                        "sh",
                        place,
                        data.toString(),
                        "/root",
                        "/run",
                        "/var",
                        "/etc/shadow",
                        "/etc/ssh",
                        "/etc/ssl/private",
                        "/workspace/../jobs")))
                .isEmpty();
        assertThat(output(command("ls", "/home"))).isEqualTo("agent\n");
        assertThat(output(sh("for fd in /proc/[0-9]*/fd/*; do [ ! -f $fd ] && [ ! -d $fd ] || echo $fd; done")))
                .isEmpty();
    }

    @Test
    void onlyItsOwnDirectoriesAreWritable() throws Exception {
        Path tool = readable(data.resolve("tool"));
        assertThat(output(
                        sh("for d in / /etc /usr /opt/reins/tool /workspace ~ /tmp /dev/shm; do [ ! -w $d ] || echo $d; done")
                                .tools(tool)))
                .isEqualTo("/workspace\n/home/agent\n/tmp\n/dev/shm\n");
    }

    @Test
    void everydayProgramsWork() throws Exception {
        sandbox.fillWorkspace(
                directory -> Programs.run("make a repository", "git", "init", "-q", directory.toString()));
        assertThat(output(sh("""
                set -e
                git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first
                git log --format=%s | awk '{ print $1 }'
                getent hosts localhost >/dev/null
                grep -q "$(uname -n)" /etc/hosts
                grep -Rqs 'BEGIN CERTIFICATE' /etc/ssl/certs/
                """))).isEqualTo("first\n");
        assertThat(output(command("cat", "/etc/resolv.conf"))).isEqualTo(Files.readString(Path.of("/etc/resolv.conf")));
    }

    @Test
    void hiddenPathsStayHiddenUnderAMount() throws Exception {
        Path mount = readable(outside.resolve("mount"));
        Path state = readable(mount.resolve("state"));
        for (String name : List.of("shown", "key", "state/token")) {
            Trees.write(mount.resolve(name), (name + "\n").getBytes(UTF_8), false, OptionalInt.empty());
        }
        Path keyByLink = Files.createSymbolicLink(outside.resolve("link"), mount.resolve("key"));
        reopen(
                List.of(mount),
                List.of(state.resolve("token"), state, keyByLink, mount.resolve("absent"), Path.of("/usr/share")));

        Transcript result = run(command(
                "sh", "-c", "cd \"$1\"; cat shown key state/token; ls /usr/share; touch new", "sh", mount.toString()));
        assertThat(result.stdout()).isEqualTo("shown\n");
        assertThat(mount.resolve("new")).doesNotExist();
    }

    @Test
    void aMountPointIsNotMadeThroughAJobsLink() throws Exception {
        Path mount = readable(outside.resolve("mount"));
        assumeTrue(mount.startsWith("/tmp"));
        output(command("ln", "-s", "/workspace", "/tmp/" + mount.getName(1)));
        reopen(List.of(mount), List.of());
        assertThatIOException().isThrownBy(() -> start(command("true"))).withMessageContaining("symbolic link");
    }

    @Test
    void theProbeNamesABadMount() throws Exception {
        reopen(List.of(outside.resolve("absent")), List.of());
        assertThat(provider.probe().orElseThrow()).contains("absent", "does not exist");
        reopen(List.of(Path.of("/opt")), List.of());
        assertThat(provider.probe().orElseThrow()).contains("would cover", "/opt/reins");
        reopen(List.of(readable(data.resolve("inside"))), List.of(data));
        assertThat(provider.probe().orElseThrow()).contains("is in the data directory");
    }

    @Test
    void theJobCannotChangeItsDeskOrAnswerItself() throws Exception {
        Job job = startAtDesk("cd \"$DESK\"; touch answers/x || echo x >>note || rm ask || echo refused");
        assertThat(Transcript.toEnd(job).stdout()).isEqualTo("refused\n");
    }
}
