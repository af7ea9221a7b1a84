package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Download;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A sandbox whose files are in a directory on this host.
 *
 * @param held the same directory through its {@linkplain OwnerLinks owner's link}, by which every change is made
 */
record DirectorySandbox(Layout layout, Layout held, Confinement confinement, Watcher watcher) implements Sandbox {
    @Override
    public String workspace() {
        return confinement.view(layout).workspace();
    }

    @Override
    public String home() {
        return confinement.view(layout).home();
    }

    @Override
    public Optional<String> volume() {
        return Optional.empty();
    }

    @Override
    public String architecture() {
        String name = System.getProperty("os.arch");
        return name.equals("amd64") ? "x86_64" : name;
    }

    @Override
    public String toolPath(Path tool) {
        return confinement.toolPath(tool);
    }

    @Override
    public String desk(String job) {
        return confinement.deskPath(spool(layout, job).desk());
    }

    @Override
    public void write(List<SandboxFile> files) throws IOException {
        for (SandboxFile file : files) {
            Path target = locate(file);
            Optional<Overlay> overlay = Overlay.of(rootOf(file));
            if (overlay.isPresent()) {
                overlay.get().uncover(target, confinement.owner());
                if (Files.isDirectory(target, LinkOption.NOFOLLOW_LINKS)) {
                    // Though it looks empty from here, it may not be.
                    throw new IOException(target + " is a directory. Use another path.");
                }
            }
            Trees.ensureDirectories(held.directory(), Objects.requireNonNull(target.getParent()), confinement.owner());
            Trees.write(target, file.content(), file.executable(), confinement.owner());
        }
    }

    @Override
    public void fillWorkspace(Filler filler) throws IOException, InterruptedException {
        withScratch(staging -> {
            Path fresh = Files.createDirectory(staging.resolve("new"));
            filler.fill(fresh);
            Trees.ownAll(fresh, confinement.owner());
            Overlay.lift(held.workspace());
            // Moved away, not removed in place: a removal would carry on past a takeover.
            if (Files.exists(held.workspace(), LinkOption.NOFOLLOW_LINKS)) {
                Files.move(held.workspace(), staging.resolve("old"), StandardCopyOption.ATOMIC_MOVE);
            }
            return Files.move(fresh, held.workspace(), StandardCopyOption.ATOMIC_MOVE);
        });
    }

    @Override
    public Download read(String path, Duration deadline) throws IOException {
        if (!Files.isDirectory(held.jobs())) {
            throw new IOException("The sandbox %s was removed, or has a later owner.".formatted(layout.directory()));
        }
        // Only in a job's own view are links safe to follow, and a snapshot's files there at all.
        var reader = new JobSpec(
                Download.command(path, true),
                Map.of(),
                Map.of(),
                new byte[0],
                false,
                List.of(),
                0,
                Duration.ZERO,
                new Restraints(true, Map.of(), Map.of()));
        var argv = new ArrayList<>(confinement.wrapper(layout, spool(layout, "read"), reader));
        argv.addAll(reader.argv());
        return Download.of(path, Programs.open(argv, deadline));
    }

    @Override
    public boolean isPlainlyEmpty() {
        try (Stream<Path> entries = Files.list(held.workspace())) {
            return entries.findAny().isEmpty() && Overlay.of(held.workspace()).isEmpty();
        } catch (IOException _) {
            // A job will say what is wrong.
            return false;
        }
    }

    @Override
    public <T> T withScratch(ScratchWork<T> work) throws IOException, InterruptedException {
        // A directory for each attempt, since a former owner's programs may still be writing in theirs.
        Path scratch = layout.directory()
                .resolve(Files.createTempDirectory(held.directory(), "scratch-").getFileName());
        try {
            return work.in(scratch);
        } finally {
            Trees.remove(List.of(scratch));
            try {
                Files.deleteIfExists(layout.directory());
            } catch (DirectoryNotEmptyException _) {
                // As usual. It is empty only if the sandbox was destroyed, and the work made the path again.
            }
        }
    }

    @Override
    public Job job(String name) {
        return new SupervisedJob(
                this, spool(layout, name), spool(held, name), Supervisor.mark(layout.directory(), name));
    }

    @Override
    public void discardSpools(Predicate<String> jobNames) throws IOException {
        List<Path> bulk = new ArrayList<>();
        for (Path job : Trees.list(held.jobs())) {
            if (jobNames.test(job.getFileName().toString())) {
                bulk.addAll(new SpoolFiles(job).allButMarkers());
            }
        }
        Trees.remove(bulk);
    }

    private static SpoolFiles spool(Layout way, String job) {
        return new SpoolFiles(way.jobs().resolve(Layout.checkedName(job)));
    }

    private Path rootOf(SandboxFile file) {
        return switch (file.root()) {
            case WORKSPACE -> held.workspace();
            case HOME -> held.home();
        };
    }

    private Path locate(SandboxFile file) throws IOException {
        return rootOf(file).resolve(String.join("/", file.names()));
    }
}
