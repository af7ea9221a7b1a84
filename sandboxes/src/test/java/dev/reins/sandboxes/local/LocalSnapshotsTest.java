package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.Visitor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalSnapshotsTest {
    private static final String NAME = "saved-1";

    @TempDir
    private Path root;

    private LocalProvider provider;
    private Snapshots snapshots;
    private Sandbox maker;

    /** With a sparse file, {@code bulk} is too large to be copied for each start. */
    @BeforeEach
    void saveASnapshot() throws Exception {
        provider = new LocalProvider(root, List.of(), List.of());
        snapshots = provider.snapshots().orElseThrow();
        maker = provider.create(provider.placeFor("maker"), FencingToken.FIRST);
        run(maker, """
                mkdir -p src bulk/private bulk/gone; chmod 700 bulk/private; truncate -s 17M bulk/large
                echo saved | tee src/file bulk/file bulk/private/old bulk/gone/old ~/file /tmp/file; ln -s /tmp bulk/link
                """);
        snapshots.save(provider.placeFor("maker"), FencingToken.FIRST, NAME);
    }

    @AfterEach
    void destroyAll() throws IOException {
        for (String place : provider.list("").values()) {
            provider.destroy(place);
        }
        provider.close();
    }

    @Test
    void eachSandboxChangesOnlyItsOwnFiles() throws Exception {
        Sandbox first = warm("first");
        for (Sandbox sandbox : List.of(maker, first)) {
            run(sandbox, "for file in src/file bulk/file ~/file; do echo changed >>$file; done; rm -r bulk/gone");
        }

        assertThat(run(warm("first"), "cat bulk/file; ls bulk"))
                .isEqualTo("saved\nchanged\nfile\nlarge\nlink\nprivate\n");
        assertThat(run(warm("second"), "cat src/file bulk/file bulk/gone/old ~/file; ls /tmp"))
                .isEqualTo("saved\n".repeat(4));
    }

    @Test
    void aVisitorSeesWhatARunningJobDoesAndTheJobWorksOn() throws Exception {
        Job job = warm("first").job("agent");
        job.start(Specs.sh(
                        "echo changed >>bulk/file; echo ready; read -r _; echo more >>bulk/private/old && echo more >>~/file")
                .interactive()
                .build());
        try (var transcript = new Transcript(job.follow(0, 0))) {
            transcript.until("ready");
            Visitor visitor = provider.visit(provider.placeFor("first"), false).orElseThrow();
            assertThat(visitor.run(List.of("cat", "bulk/file", "bulk/gone/old"), Duration.ofSeconds(30)))
                    .isEqualTo("saved\nchanged\nsaved\n");
            job.send(1, new byte[] {'\n'});
            assertThat(transcript.toEnd().ending()).isEqualTo(new Spool.Exited(0, Spool.Cut.NONE));
        }
    }

    @Test
    void bulkIsSharedAndTheRestCanBeRenamed() throws Exception {
        assumeTrue(Overlay.works(Files.createDirectory(root.resolve("trial"))), "bubblewrap has overlays");
        Sandbox sandbox = warm("warm");

        assertThat(Path.of(provider.placeFor("warm"), "workspace/bulk")).doesNotExist();
        try (var file = sandbox.read("/workspace/bulk/file", Duration.ofMinutes(1))) {
            assertThat(file).hasContent("saved\n");
        }
        assertThat(run(sandbox, "git init -q; git add src; git mv src lib; cat lib/file"))
                .isEqualTo("saved\n");
    }

    @Test
    void writingFromTheHostWorksAsInAnyOtherSandbox() throws Exception {
        for (Sandbox sandbox : List.of(maker, warm("warm"))) {
            run(sandbox, "rm -r bulk/gone bulk/file");
            for (String path : List.of("bulk/gone/new", "bulk/file", "bulk/private/new", "bulk/large")) {
                write(sandbox, path);
            }
            for (String path : List.of("bulk/link", "bulk/link/new", "bulk/private/old/new", "bulk/private")) {
                assertThatIOException().as(path).isThrownBy(() -> write(sandbox, path));
            }

            assertThat(
                            run(
                                    sandbox,
                                    "cat bulk/file bulk/large; touch bulk/gone/job; echo bulk/gone/* bulk/private/*; stat -c %a bulk/private"))
                    .isEqualTo("new\nnew\nbulk/gone/job bulk/gone/new bulk/private/new bulk/private/old\n700\n");
            sandbox.fillWorkspace(directory -> Files.createFile(directory.resolve("only")));
            assertThat(run(sandbox, "ls")).isEqualTo("only\n");
        }
    }

    @Test
    void aReadOnlyWorkspaceShowsWhatEarlierJobsDid() throws Exception {
        Sandbox sandbox = warm("warm");
        run(sandbox, "rm -r bulk/gone; echo changed >bulk/file");

        assertThat(run(
                        sandbox,
                        Specs.sh("cat bulk/file; test ! -e bulk/gone && ! touch new bulk/new 2>/dev/null && ls")
                                .restraints(new Restraints(true, Map.of(), Map.of()))))
                .isEqualTo("changed\nbulk\nsrc\n");
    }

    @Test
    void aDeletedSnapshotGoesWithItsLastSandbox() throws Exception {
        Sandbox sandbox = warm("warm");
        provider.destroy(provider.placeFor("maker"));
        snapshots.delete(NAME);

        assertThat(snapshots.list("")).isEmpty();
        assertThatIOException().isThrownBy(() -> warm("late"));
        assertThat(run(sandbox, "cat bulk/file")).isEqualTo("saved\n");
        provider.destroy(provider.placeFor("warm"));
        assertThat(root.resolve("snapshots")).isEmptyDirectory();
    }

    @Test
    void theFirstOfANameStandsAndAFormerOwnerSavesNothing() throws Exception {
        String place = provider.placeFor("maker");
        run(maker, "echo changed >src/file");
        snapshots.save(place, new FencingToken(0, 2), NAME);

        assertThatIOException().isThrownBy(() -> snapshots.save(place, FencingToken.FIRST, "saved-2"));
        assertThat(run(warm("warm"), "cat src/file")).isEqualTo("saved\n");
        assertThat(snapshots.list("saved-")).singleElement().matches(saved -> saved.bytes() > 17 << 20);
        assertThat(Trees.list(root.resolve("snapshots")))
                .as("one name and one tree")
                .hasSize(2);
    }

    private Sandbox warm(String name) throws IOException {
        return provider.create(provider.placeFor(name), FencingToken.FIRST, SandboxSpec.DEFAULT.withWarm(NAME));
    }

    private static void write(Sandbox sandbox, String path) throws IOException {
        sandbox.write(List.of(new SandboxFile(SandboxFile.Root.WORKSPACE, path, "new\n".getBytes(UTF_8), false)));
    }

    private static String run(Sandbox sandbox, String script) throws Exception {
        return run(sandbox, Specs.sh(script));
    }

    private static String run(Sandbox sandbox, Specs spec) throws Exception {
        Job job = sandbox.job(UUID.randomUUID().toString());
        job.start(spec.build());
        Transcript transcript = Transcript.toEnd(job);
        assertThat(transcript.stderr()).isEmpty();
        return transcript.stdout();
    }
}
