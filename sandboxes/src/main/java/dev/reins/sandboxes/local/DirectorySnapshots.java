package dev.reins.sandboxes.local;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.Snapshots;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Snapshots as {@link SavedTree}s beside the sandboxes. A snapshot's name is a hard link to its tree's label, and so is
 * a file in each sandbox that stands on it. So the kernel counts a tree's users, whichever process dies when.
 */
final class DirectorySnapshots implements Snapshots {
    private static final String TREE_SUFFIX = ".tree";

    private final DirectoryProvider provider;
    private final Path root;
    private final String settings;

    /** @param settings those of the provider that shape what a job sees */
    DirectorySnapshots(DirectoryProvider provider, Path root, String settings) {
        this.provider = provider;
        this.root = root;
        this.settings = settings;
    }

    /** The host's programs are a part of every sandbox, and their directory changes when one is installed or upgraded. */
    @Override
    public String base(SandboxSpec spec) throws IOException {
        return settings + " " + Files.getLastModifiedTime(Path.of("/usr/bin"));
    }

    @Override
    public Optional<Saved> find(String name) throws IOException {
        Path label = store(root).resolve(Layout.checkedName(name));
        try {
            return Optional.of(new Saved(
                    name,
                    Files.getLastModifiedTime(label).toInstant(),
                    SavedTree.Label.read(label).bytes()));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        }
    }

    @Override
    public void save(String place, FencingToken token, String name) throws IOException {
        var sandbox = (DirectorySandbox) provider.find(place, token)
                .orElseThrow(() -> new IOException("The sandbox %s is gone.".formatted(place)));
        Layout held = sandbox.held();
        if (Files.exists(held.origin())) {
            throw new IOException("The sandbox %s stands on a snapshot, so it cannot be saved.".formatted(place));
        }
        Path store = store(sandbox.layout());
        Trees.ensureDirectory(store);
        try {
            sandbox.withScratch(scratch -> {
                var draft = new SavedTree(scratch.resolve("draft"));
                var tree = new SavedTree(store.resolve(UUID.randomUUID() + TREE_SUFFIX));
                draft.make(held, tree.directory().getFileName().toString(), Overlay.works(scratch));
                // Keeps the tree from being collected until it has a name.
                Files.createLink(scratch.resolve("hold"), draft.label());
                // Through the owner's link: if this works, no later owner has run a job during the copy.
                Files.move(
                        held.directory().resolve(sandbox.layout().directory().relativize(draft.directory())),
                        tree.directory(),
                        ATOMIC_MOVE);
                return Files.createLink(store.resolve(Layout.checkedName(name)), tree.label());
            });
        } catch (FileAlreadyExistsException _) {
            collect(store);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while saving the snapshot " + name);
        }
    }

    @Override
    public List<Saved> list(String namePrefix) throws IOException {
        List<Saved> found = new ArrayList<>();
        for (Path entry : Trees.list(store(root))) {
            String name = entry.getFileName().toString();
            if (name.startsWith(namePrefix) && !name.endsWith(TREE_SUFFIX)) {
                find(name).ifPresent(found::add);
            }
        }
        return found;
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(store(root).resolve(Layout.checkedName(name)));
        collect(store(root));
    }

    /** Gives a new sandbox the files of a snapshot. It may be repeated. */
    static void restore(DirectorySandbox sandbox, String name) throws IOException {
        Layout held = sandbox.held();
        Path store = store(sandbox.layout());
        if (!Files.exists(held.origin())) {
            Files.createLink(held.origin(), store.resolve(Layout.checkedName(name)));
        }
        var tree =
                new SavedTree(store.resolve(SavedTree.Label.read(held.origin()).tree()));
        try {
            sandbox.withScratch(scratch -> {
                tree.restore(held, scratch);
                return tree;
            });
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while starting from the snapshot " + name);
        }
    }

    /** Removes the trees beside a sandbox that have neither a name nor a user. */
    static void collectBeside(Layout sandbox) throws IOException {
        collect(store(sandbox));
    }

    private static void collect(Path store) throws IOException {
        for (Path entry : Trees.list(store)) {
            if (entry.toString().endsWith(TREE_SUFFIX) && new SavedTree(entry).isUnused()) {
                Trees.remove(List.of(entry));
            }
        }
    }

    /** The sandbox may have been made under another launcher's root. */
    private static Path store(Layout sandbox) {
        return store(sandbox.directory().resolve("..").normalize());
    }

    private static Path store(Path root) {
        return root.resolve("snapshots");
    }
}
