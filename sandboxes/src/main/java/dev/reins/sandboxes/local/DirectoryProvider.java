package dev.reins.sandboxes.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.reins.sandboxes.Abilities;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.HostRoute;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import dev.reins.sandboxes.Spool;
import dev.reins.sandboxes.Visitor;
import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.supervisor.Supervisor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sandboxes that are directories on this host. All their state is on disk, so any process can take one over. */
abstract sealed class DirectoryProvider implements SandboxProvider permits LocalProvider, HostProvider {
    private static final String SUFFIX = ".sandbox";
    private static final Duration PROBE_DEADLINE = Duration.ofSeconds(20);

    private final String name;
    private final Path root;
    private final Confinement confinement;
    private final Watcher watcher = new Watcher();

    DirectoryProvider(String name, Path root, Confinement confinement) {
        this.name = name;
        this.root = root.toAbsolutePath().normalize();
        this.confinement = confinement;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isolates() {
        return confinement.isolates();
    }

    @Override
    public Abilities abilities() {
        return new Abilities(
                false, false, false, isolates(), confinement.networkControl().orElse(null));
    }

    @Override
    public Optional<String> site() {
        return Optional.empty();
    }

    @Override
    public Optional<HostRoute> hostRoute() {
        return Optional.of(HostRoute.LOOPBACK);
    }

    @Override
    public Optional<Snapshots> snapshots() {
        return Optional.empty();
    }

    @Override
    public Optional<Volumes> volumes() {
        return Optional.empty();
    }

    @Override
    public String placeFor(String sandbox) {
        return root.resolve(Layout.checkedName(sandbox) + SUFFIX).toString();
    }

    @Override
    public Sandbox create(String place, FencingToken token, SandboxSpec spec) throws IOException {
        Layout layout = ours(place);
        if (Files.exists(layout.doomedJobs())) {
            destroy(place);
        }
        Files.createDirectories(
                layout.directory(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Trees.touch(label(layout));
        Layout held = OwnerLinks.take(layout, token);
        var sandbox = new DirectorySandbox(layout, held, confinement, watcher);
        if (!Files.isDirectory(held.jobs())) {
            if (spec.warm() != null) {
                DirectorySnapshots.restore(sandbox, spec.warm());
            }
            for (Path directory : List.of(held.workspace(), held.home(), held.tmp())) {
                Trees.ensureDirectories(held.directory(), directory, confinement.owner());
            }
            confinement.furnish(held);
            Trees.ensureDirectory(held.jobs());
        }
        return sandbox;
    }

    @Override
    public Optional<Sandbox> find(String place, FencingToken token) throws IOException {
        Layout layout = ours(place);
        return Files.isDirectory(layout.jobs())
                ? Optional.of(new DirectorySandbox(layout, OwnerLinks.take(layout, token), confinement, watcher))
                : Optional.empty();
    }

    @Override
    public boolean has(String place) {
        try {
            return Files.isDirectory(ours(place).jobs());
        } catch (IOException anothers) {
            return false;
        }
    }

    @Override
    public Optional<Visitor> visit(String place, boolean wake) {
        return has(place)
                ? Optional.of(new DirectoryVisitor(new Layout(Path.of(place)), confinement))
                : Optional.empty();
    }

    @Override
    public Map<String, String> list(String namePrefix) throws IOException {
        Map<String, String> places = new HashMap<>();
        for (Path directory : Trees.list(root)) {
            String file = directory.getFileName().toString();
            if (file.startsWith(namePrefix) && file.endsWith(SUFFIX) && Files.exists(label(new Layout(directory)))) {
                places.put(file.substring(0, file.length() - SUFFIX.length()), directory.toString());
            }
        }
        return places;
    }

    @Override
    public void destroy(String place) throws IOException {
        Layout layout = ours(place);
        try {
            Files.move(layout.jobs(), layout.doomedJobs(), StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException _) {
            // No job can start already.
        }
        // An unconfined job can remove its own spool, so only a confined one's is evidence.
        if (!isolates()
                || !Trees.list(layout.doomedJobs()).stream()
                        .allMatch(job -> Files.exists(new SpoolFiles(job).exit()))) {
            Programs.run(
                    "end the processes of " + place,
                    Supervisor.sweep(layout.directory()).toArray(String[]::new));
        }
        if (isolates()) {
            Trees.removeOwn(layout.doomedJobs());
        }
        // The label goes last, so that an interrupted removal can be repeated.
        Path label = label(layout);
        Trees.remove(Trees.list(layout.directory()).stream()
                .filter(part -> !part.equals(label))
                .toList());
        Files.deleteIfExists(label);
        try {
            Files.deleteIfExists(layout.directory());
        } catch (DirectoryNotEmptyException e) {
            // A former owner woke and wrote. With the label back, the next removal takes that too.
            Trees.touch(label);
            throw e;
        }
        DirectorySnapshots.collectBeside(layout);
    }

    @Override
    public synchronized Optional<String> probe() {
        // Always the same place, so that what a killed process left there goes with the next trial.
        String place = placeFor("probe-" + name);
        try {
            destroy(place);
            try {
                tryOut(create(place, FencingToken.FIRST).job("probe"));
            } finally {
                destroy(place);
            }
            return Optional.empty();
        } catch (IOException e) {
            String failure = e.getClass() == IOException.class ? String.valueOf(e.getMessage()) : e.toString();
            return Optional.of("The %s provider cannot start a sandbox in %s (%s). %s"
                    .formatted(name, root, failure, confinement.remedy(failure)));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return Optional.of("The trial of the %s provider was interrupted. Try again.".formatted(name));
        }
    }

    @Override
    public void close() {
        watcher.close();
    }

    private static void tryOut(Job job) throws IOException, InterruptedException {
        job.start(new JobSpec(
                List.of("echo", "ready"),
                Map.of(),
                Map.of(),
                new byte[0],
                false,
                List.of(),
                4096,
                Duration.ZERO,
                Restraints.NONE));
        var said = new ByteArrayOutputStream();
        try (Spool spool = job.follow(0, 0)) {
            Spool.Event event = spool.next(PROBE_DEADLINE);
            for (; event instanceof Spool.Output output; event = spool.next(PROBE_DEADLINE)) {
                said.writeBytes(output.bytes());
            }
            if (!event.equals(new Spool.Exited(0, Spool.Cut.NONE))) {
                throw new IOException(said.size() > 0 ? said.toString(UTF_8).strip() : "the trial job gave " + event);
            }
        }
    }

    /** The place, if it is one of this provider's sandboxes, a part-made or part-removed one, or free for one. */
    private Layout ours(String place) throws IOException {
        var layout = new Layout(Path.of(place));
        Path directory = layout.directory();
        if (directory.isAbsolute() && directory.normalize().equals(directory) && place.endsWith(SUFFIX)) {
            if (Files.isDirectory(directory, NOFOLLOW_LINKS)) {
                List<Path> parts = Trees.list(directory);
                if (parts.isEmpty() || parts.contains(label(layout))) {
                    return layout;
                }
            } else if (!Files.exists(directory, NOFOLLOW_LINKS) || Files.isDirectory(directory, NOFOLLOW_LINKS)) {
                // The second look is for a creator that came between the other two.
                return layout;
            }
        }
        throw new IOException("%s is not a sandbox of the %s provider, so it is left alone.".formatted(place, name));
    }

    private Path label(Layout layout) {
        return layout.directory().resolve("reins-" + name);
    }
}
