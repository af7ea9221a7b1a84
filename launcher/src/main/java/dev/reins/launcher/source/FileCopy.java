package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Copies files with their modes and times. It walks the directories itself and uses git's list only as a filter, so
 * that it follows no link, not even one that has replaced a tracked directory.
 */
final class FileCopy {
    private static final Set<PosixFilePermission> OWNER_ALL = PosixFilePermissions.fromString("rwx------");

    private final Hidden hidden;
    private final TimeLimit limit;

    /** Which paths to copy, and which of them, if they are repositories, have a list of their own. */
    private record Selection(Predicate<Path> includes, Predicate<Path> listsItself) {}

    FileCopy(Hidden hidden, TimeLimit limit) {
        this.hidden = hidden;
        this.limit = limit;
    }

    void everything(Path from, Path to) throws IOException, InterruptedException {
        copyChildren(from, to, new Selection(_ -> true, _ -> false));
    }

    /** Copies what git tracks or does not ignore, here and in submodules and nested repositories. */
    void workTree(Path from, Path to) throws IOException, InterruptedException {
        Git git = Git.reading(from, limit);
        Set<Path> listed = git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard").stream()
                .map(git.paths())
                .collect(Collectors.toSet());
        var withParents = new HashSet<Path>();
        for (Path file : listed) {
            Path path = file;
            while (path != null && withParents.add(path)) {
                path = path.getParent();
            }
        }
        copyChildren(from, to, new Selection(withParents::contains, listed::contains));
    }

    private void copyChildren(Path from, Path to, Selection selection) throws IOException, InterruptedException {
        try (var children = Files.newDirectoryStream(from)) {
            for (Path child : children) {
                limit.check();
                if (selection.includes().test(child) && !child.endsWith(".git") && !hidden.covers(child)) {
                    copyIfPresent(child, to.resolve(child.getFileName()), selection);
                }
            }
        }
    }

    private void copyIfPresent(Path from, Path to, Selection selection) throws IOException, InterruptedException {
        try {
            copy(from, to, selection);
        } catch (NoSuchFileException e) {
            // The user may be at work in the source.
            if (Files.exists(from, LinkOption.NOFOLLOW_LINKS)) {
                throw e;
            }
        }
    }

    private void copy(Path from, Path to, Selection selection) throws IOException, InterruptedException {
        var original = Files.readAttributes(from, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (original.isSymbolicLink()) {
            Files.copy(from, to, LinkOption.NOFOLLOW_LINKS);
        } else if (original.isRegularFile()) {
            // Not COPY_ATTRIBUTES, which would keep the owner and a set-user-id bit.
            Files.copy(from, to, LinkOption.NOFOLLOW_LINKS);
            Files.setLastModifiedTime(to, original.lastModifiedTime());
            Files.setPosixFilePermissions(to, original.permissions());
        } else if (original.isDirectory()) {
            Set<PosixFilePermission> permissions = EnumSet.copyOf(OWNER_ALL);
            permissions.addAll(original.permissions());
            Files.setPosixFilePermissions(Files.createDirectory(to), permissions);
            if (selection.listsItself().test(from) && Git.hasWorkTreeAt(from)) {
                workTree(from, to);
            } else {
                copyChildren(from, to, selection);
            }
        }
    }
}
