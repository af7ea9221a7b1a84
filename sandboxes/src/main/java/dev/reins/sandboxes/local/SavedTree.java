package dev.reins.sandboxes.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A saved workspace and HOME. Their small top-level entries are copied into each new sandbox, since a directory under
 * an {@link Overlay} cannot be renamed. The bulky ones are shared, so that a start costs the same however large they are.
 */
record SavedTree(Path directory) {
    private static final long MAX_COPIED_FILES = 1000;
    private static final long MAX_COPIED_BYTES = 16 << 20;
    private static final long BLOCK_BYTES = 4096;

    /** @param tree the name of its directory */
    record Label(String tree, long bytes) {
        static Label read(Path file) throws IOException {
            String[] fields = Files.readString(file).split(" ", 2);
            return new Label(fields[0], Long.parseLong(fields[1]));
        }
    }

    private record Part(Path path, long files, long bytes) {}

    Path label() {
        return directory.resolve("label");
    }

    boolean isUnused() throws IOException {
        try {
            return Files.getAttribute(label(), "unix:nlink").equals(1);
        } catch (NoSuchFileException partlyRemoved) {
            return true;
        }
    }

    /** @param mayShare whether overlays work here */
    void make(Layout from, String finalName, boolean mayShare) throws IOException {
        Files.createDirectories(copied().directory());
        copy(from, copied().directory());
        List<Part> parts = new ArrayList<>();
        for (Path root : copied().lasting()) {
            for (Path entry : Trees.list(root)) {
                parts.add(measure(entry));
            }
        }
        parts.sort(Comparator.comparingLong(Part::bytes));
        long files = 0;
        long bytes = 0;
        for (Part part : parts) {
            files += part.files();
            bytes += part.bytes();
            if (mayShare && (files > MAX_COPIED_FILES || bytes > MAX_COPIED_BYTES)) {
                Path relative = copied().directory().relativize(part.path());
                Files.createDirectories(shared().resolve(relative.getName(0)));
                move(part.path(), shared().resolve(relative));
            }
        }
        Files.writeString(label(), finalName + " " + bytes);
        // After a power failure, a snapshot with empty files would spoil every run that started from it.
        Programs.run("flush a snapshot to disk", "sync", "--file-system", directory.toString());
    }

    /** By way of a scratch directory, since a former owner's copy may still be under way. */
    void restore(Layout into, Path scratch) throws IOException {
        copy(copied(), scratch);
        for (Path root : into.lasting()) {
            Path lower = shared().resolve(root.getFileName());
            if (Files.exists(lower)) {
                Overlay.lay(root, lower);
            }
            if (!Files.exists(root, NOFOLLOW_LINKS)) {
                Files.move(scratch.resolve(root.getFileName()), root, ATOMIC_MOVE);
            }
        }
    }

    private Layout copied() {
        return new Layout(directory.resolve("copied"));
    }

    private Path shared() {
        return directory.resolve("shared");
    }

    private static void copy(Layout from, Path into) throws IOException {
        Programs.run(
                "copy a sandbox's files",
                "cp",
                "--archive",
                "--reflink=auto",
                from.workspace().toString(),
                from.home().toString(),
                into.toString());
    }

    /** Only root can move a directory that it cannot write to. */
    private static void move(Path from, Path to) throws IOException {
        if (Files.isDirectory(from, NOFOLLOW_LINKS) && !Files.isWritable(from)) {
            Object mode = Files.getAttribute(from, "unix:mode");
            Files.setPosixFilePermissions(from, PosixFilePermissions.fromString("rwx------"));
            Files.setAttribute(Files.move(from, to, ATOMIC_MOVE), "unix:mode", mode);
        } else {
            Files.move(from, to, ATOMIC_MOVE);
        }
    }

    private static Part measure(Path entry) throws IOException {
        var tally = new SimpleFileVisitor<Path>() {
            long files;
            long blocks;

            @Override
            public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes attributes) {
                return visitFile(path, attributes);
            }

            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes attributes) {
                files++;
                blocks += Math.ceilDiv(attributes.size(), BLOCK_BYTES);
                return FileVisitResult.CONTINUE;
            }
        };
        Files.walkFileTree(entry, tally);
        return new Part(entry, tally.files, tally.blocks * BLOCK_BYTES);
    }
}
