package dev.reins.sandboxes.local;

import static dev.reins.sandboxes.Specs.command;
import static dev.reins.sandboxes.Specs.sh;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.SandboxProviderContract;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What both providers on this host promise beyond the common contract. */
abstract class DirectoryProviderContract extends SandboxProviderContract {
    /** Private to its owner, as the data directory is. */
    @TempDir
    Path data;

    @TempDir
    Path outside;

    private int roots;

    /** Each provider gets a root of its own, with a name that a shell would stumble over. */
    Path newRoot() {
        return data.resolve("it's $root " + ++roots);
    }

    @Override
    protected void killSupervisor() {
        supervisor().destroyForcibly();
    }

    @Override
    protected List<String> commandLines() throws IOException {
        var lines = new ArrayList<String>();
        for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
            lines.add(commandLine(process));
        }
        return lines;
    }

    @Override
    protected List<String> storedFiles() throws IOException {
        var contents = new ArrayList<String>();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.add(Files.readString(file));
            }
        }
        return contents;
    }

    static String commandLine(ProcessHandle process) {
        try {
            return new String(Files.readAllBytes(Path.of("/proc/" + process.pid(), "cmdline")), UTF_8)
                    .replace('\0', ' ');
        } catch (IOException _) {
            return "";
        }
    }

    ProcessHandle supervisor() {
        return ProcessHandle.current()
                .children()
                .filter(child -> commandLine(child).contains(place))
                .findAny()
                .orElseThrow();
    }

    static Path readable(Path directory) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createDirectories(directory), PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    @Test
    void anEndedJobLeavesNoHelperBehind() throws Exception {
        output(command("true").interactive());
        await().untilAsserted(() -> assertThat(commandLines()).noneMatch(line -> line.contains(place)));
    }

    @Test
    void theSupervisorLeadsItsOwnSessionAndDestroyOutlivesIt() throws Exception {
        try (var transcript =
                new Transcript(start(sh("echo ready; exec " + sleeper)).follow(0, 0)).until("ready")) {
            Programs.run(
                    "kill the supervisor's group",
                    "/bin/sh",
                    "-c",
                    "kill -s KILL -- -" + supervisor().pid());
            assertThat(transcript.toEnd().ending()).isInstanceOf(Spool.Lost.class);
        }
        if (provider.isolates()) {
            await().untilAsserted(this::assertNoSleeper);
        }
        provider.destroy(place);
        assertNoSleeper();
    }

    @Test
    void aStartCutShortCanBeMadeAgain() throws Exception {
        var job = (SupervisedJob) sandbox.job("job-1");
        JobSpec spec = command("echo", "cut short").build();
        job.files().prepare();
        Trees.publish(job.files().script(), Supervisor.SCRIPT.getBytes(UTF_8));
        byte[] launch = Supervisor.launch(spec, "/", Map.of(), job.mark());
        Programs.start(
                "start",
                Supervisor.command(
                        job.files().script(), job.files().directory(), job.mark(), spec, false, List.of("setsid")),
                Arrays.copyOf(launch, launch.length - 1));

        assertThat(output(command("echo", "whole"))).isEqualTo("whole\n");
    }

    @Test
    void aFailedWriteIsNeverASuccess() throws Exception {
        SpoolFiles files = ((SupervisedJob) sandbox.job("job-1")).files();
        Files.createDirectory(files.directory());
        Files.createSymbolicLink(files.output(Spool.Channel.STDOUT), Path.of("/dev/full"));
        assertThat(run(command("echo", "dropped")).ending())
                .isInstanceOfSatisfying(
                        Spool.Exited.class, exit -> assertThat(exit.cut()).isEqualTo(Spool.Cut.DISK_FULL));
    }

    @Test
    void toolsWorkFromInsideThePrivateDataDirectory() throws Exception {
        Path tool = readable(data.resolve("tools/agent-1.0"));
        Trees.write(tool.resolve("agent"), "#!/bin/sh\necho hello".getBytes(UTF_8), true, OptionalInt.empty());
        assertThat(output(command(sandbox.toolPath(tool) + "/agent").tools(tool)))
                .isEqualTo("hello\n");
    }

    @Test
    void workThatOutlastsTheSandboxLeavesNothing() throws Exception {
        sandbox.withScratch(scratch -> {
            provider.destroy(place);
            return Files.createDirectories(scratch.resolve("late"));
        });

        assertThat(Path.of(place)).doesNotExist();
    }

    @Test
    void aProbeClearsAwayOneThatWasCutShort() throws Exception {
        String abandoned = provider.placeFor("probe-" + provider.name());
        provider.create(abandoned, FencingToken.FIRST).job("probe").stop();

        assertThat(provider.probe()).isEmpty();
        assertThat(provider.list("")).containsOnlyKeys("run-1");
    }

    @Test
    void destroyRefusesWhatIsNotASandbox() throws Exception {
        Path lookalike = Files.createDirectory(outside.resolve("a.sandbox"));
        Path kept = Files.writeString(lookalike.resolve("kept"), "");
        Path link = Files.createSymbolicLink(outside.resolve("b.sandbox"), Path.of(place));
        for (Path path :
                List.of(outside, lookalike, link, Path.of(place, "workspace"), Path.of(place, "../run-1.sandbox"))) {
            assertThatIOException()
                    .isThrownBy(() -> provider.destroy(path.toString()))
                    .withMessageContaining("not a sandbox");
        }
        assertThat(kept).exists();
        assertThat(provider.find(place, FencingToken.FIRST)).isPresent();
        assertThatIllegalArgumentException().isThrownBy(() -> provider.placeFor("../x"));
        assertThatIllegalArgumentException().isThrownBy(() -> sandbox.job(".."));
    }

    @Test
    void destroyRemovesDeepAndUnreadableTreesButFollowsNoLink() throws Exception {
        Path kept = Files.writeString(outside.resolve("kept"), "");
        var permissions = Files.getPosixFilePermissions(kept);
        output(sh("""
                set -e
                mkdir -p "$(printf 'deep/%.0s' $(seq 1500))" shut/in
                ln -s "$OUTSIDE" shut/link; ln -s "$OUTSIDE/kept" link
                chmod 0 shut/in shut . ~
                """).env(Map.of("OUTSIDE", outside.toString())));
        provider.destroy(place);
        assertThat(Path.of(place)).doesNotExist();
        assertThat(Files.getPosixFilePermissions(kept)).isEqualTo(permissions);
    }
}
