package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Visits the files of a source that belong in a workspace, each directory before its content. It walks the directories
 * itself and uses git's list only as a filter, so that it follows no link, not even one that has replaced a tracked
 * directory.
 */
record SourceWalk(Hidden hidden, TimeLimit limit, Visitor visitor) {
    @FunctionalInterface
    interface Visitor {
        void visit(Path path, PosixFileAttributes attributes) throws IOException;
    }

    /** Which paths to visit, and which of them, if they are repositories, have a list of their own. */
    private record Selection(Predicate<Path> includes, Predicate<Path> listsItself) {}

    void everything(Path from) throws IOException, InterruptedException {
        visitChildren(from, new Selection(_ -> true, _ -> false));
    }

    /** Visits what git tracks or does not ignore, here and in submodules and nested repositories. */
    void workTree(Path from) throws IOException, InterruptedException {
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
        visitChildren(from, new Selection(withParents::contains, listed::contains));
    }

    private void visitChildren(Path from, Selection selection) throws IOException, InterruptedException {
        try (var children = Files.newDirectoryStream(from)) {
            for (Path child : children) {
                limit.check();
                if (selection.includes().test(child) && !child.endsWith(".git") && !hidden.covers(child)) {
                    visitIfPresent(child, selection);
                }
            }
        }
    }

    private void visitIfPresent(Path path, Selection selection) throws IOException, InterruptedException {
        try {
            var attributes = Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            visitor.visit(path, attributes);
            if (attributes.isDirectory()) {
                if (selection.listsItself().test(path) && Git.hasWorkTreeAt(path)) {
                    workTree(path);
                } else {
                    visitChildren(path, selection);
                }
            }
        } catch (NoSuchFileException e) {
            // The user may be at work in the source.
            if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                throw e;
            }
        }
    }
}
