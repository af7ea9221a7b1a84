package dev.reins.sandboxes.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** File operations on trees that a job may have shaped. None follows a symbolic link. */
final class Trees {
    private Trees() {}

    /** Makes a directory unless it is there. Unlike {@link Files#createDirectories}, it revives no deleted parent. */
    static void ensureDirectory(Path directory) throws IOException {
        try {
            Files.createDirectory(directory);
        } catch (FileAlreadyExistsException _) {
            if (!Files.isDirectory(directory, NOFOLLOW_LINKS)) {
                throw notADirectory(directory);
            }
        }
    }

    static IOException notADirectory(Path path) {
        return new IOException(path + " is a symbolic link or a file, where a directory is needed. Use another path.");
    }

    /** Makes the directories from below {@code base} down to {@code directory}, for a job to use. */
    static void ensureDirectories(Path base, Path directory, OptionalInt owner) throws IOException {
        for (int depth = base.getNameCount(); depth < directory.getNameCount(); depth++) {
            Path step = directory.getRoot().resolve(directory.subpath(0, depth + 1));
            ensureDirectory(step);
            own(step, owner);
        }
    }

    /** Writes a new file for a job to use. An old one is unlinked first, as it may be a hard link or a FIFO. */
    static void write(Path file, byte[] content, boolean executable, OptionalInt owner) throws IOException {
        refuseLink(file);
        Files.deleteIfExists(file);
        Files.write(file, content, StandardOpenOption.CREATE_NEW);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(executable ? "rwxr-xr-x" : "rw-r--r--"));
        own(file, owner);
    }

    static void refuseLink(Path file) throws IOException {
        if (Files.isSymbolicLink(file)) {
            throw new IOException(file + " is a symbolic link, which is never written through. Use another path.");
        }
    }

    /** Makes a file appear whole, unless it is there: the first writer wins. */
    static void publish(Path file, byte[] content) throws IOException {
        publish(file, content, false);
    }

    static void publish(Path file, byte[] content, boolean executable) throws IOException {
        Path draft = file.resolveSibling(
                "draft-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        try {
            write(draft, content, executable, OptionalInt.empty());
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException _) {
            // An earlier attempt got this far.
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    static void touch(Path file) throws IOException {
        Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    /** The entries of a directory; none if it is gone. */
    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.toList();
        } catch (NoSuchFileException _) {
            return List.of();
        }
    }

    /** Removes trees of any depth and permissions. Java's own walk stops at the longest path that Linux takes. */
    static void remove(List<Path> trees) throws IOException {
        List<Path> filled = new ArrayList<>();
        for (Path tree : trees) {
            try {
                Files.deleteIfExists(tree);
            } catch (IOException _) {
                filled.add(tree);
            }
        }
        if (!filled.isEmpty()) {
            removeFilled(filled);
        }
    }

    /** Removes a tree that no job can have shaped, which takes no program. */
    static void removeOwn(Path tree) throws IOException {
        if (Files.isDirectory(tree, NOFOLLOW_LINKS)) {
            for (Path entry : list(tree)) {
                removeOwn(entry);
            }
        }
        Files.deleteIfExists(tree);
    }

    private static void removeFilled(List<Path> trees) throws IOException {
        String script = """
                rm -rf --one-file-system -- "$@" 2>/dev/null && exit
                for tree; do [ -h "$tree" ] || chmod -R u+rwx -- "$tree" 2>/dev/null; done
                rm -rf --one-file-system -- "$@"
                """;
        Stream<String> argv = Stream.concat(
                Stream.of("/bin/sh", "-c", script, "remove"), trees.stream().map(Path::toString));
        Programs.run("remove a sandbox's files", argv.toArray(String[]::new));
    }

    static void ownAll(Path tree, OptionalInt owner) throws IOException {
        if (owner.isPresent()) {
            String id = "+" + owner.getAsInt();
            Programs.run("hand the workspace to the sandbox's user", "chown", "-hRP", id + ":" + id, tree.toString());
        }
    }

    private static void own(Path path, OptionalInt owner) throws IOException {
        if (owner.isPresent()) {
            Files.setAttribute(path, "unix:uid", owner.getAsInt(), NOFOLLOW_LINKS);
            Files.setAttribute(path, "unix:gid", owner.getAsInt(), NOFOLLOW_LINKS);
        }
    }
}
