package dev.reins.sandboxes.local;

import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** A sandbox whose files are in a directory on this host. */
record DirectorySandbox(Layout layout, Confinement confinement, Watcher watcher) implements Sandbox {
    @Override
    public String workspace() {
        return confinement.view(layout).workspace();
    }

    @Override
    public String home() {
        return confinement.view(layout).home();
    }

    @Override
    public String toolPath(Path tool) {
        return confinement.toolPath(tool);
    }

    @Override
    public String desk(String job) {
        return confinement.deskPath(spool(job).desk());
    }

    @Override
    public void write(List<SandboxFile> files) throws IOException {
        for (SandboxFile file : files) {
            Path target = locate(file);
            Trees.ensureDirectories(
                    layout.directory(), Objects.requireNonNull(target.getParent()), confinement.owner());
            Trees.write(target, file.content(), file.executable(), confinement.owner());
        }
    }

    @Override
    public void fillWorkspace(Filler filler) throws IOException {
        // A directory for each attempt, since the programs of a killed launcher's filler may still be writing.
        Path staging = Files.createTempDirectory(layout.directory(), "filling-");
        try {
            Path fresh = Files.createDirectory(staging.resolve("new"));
            filler.fill(fresh);
            Trees.ownAll(fresh, confinement.owner());
            if (Files.exists(layout.workspace(), LinkOption.NOFOLLOW_LINKS)) {
                Trees.remove(List.of(layout.workspace()));
            }
            Files.move(fresh, layout.workspace(), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Trees.remove(List.of(staging));
        }
    }

    @Override
    public Job job(String name) {
        return new SupervisedJob(this, spool(name), Supervisor.mark(layout.directory(), name));
    }

    @Override
    public void discardSpools(Predicate<String> jobNames) throws IOException {
        List<Path> bulk = new ArrayList<>();
        for (Path job : Trees.list(layout.jobs())) {
            if (jobNames.test(job.getFileName().toString())) {
                bulk.addAll(new SpoolFiles(job).allButMarkers());
            }
        }
        Trees.remove(bulk);
    }

    private SpoolFiles spool(String job) {
        return new SpoolFiles(layout.jobs().resolve(Layout.checkedName(job)));
    }

    private Path locate(SandboxFile file) throws IOException {
        Path root = switch (file.root()) {
            case WORKSPACE -> layout.workspace();
            case HOME -> layout.home();
        };
        String path = file.path();
        if (!path.startsWith("/")
                && path.indexOf('\0') < 0
                && !List.of(path.split("/")).contains("..")) {
            Path target = root.resolve(path).normalize();
            if (!target.equals(root)) {
                return target;
            }
        }
        throw new IOException(
                "Cannot write '%s' into the sandbox. Give a file's relative path, without '..'.".formatted(path));
    }
}
