package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies a directory of the launcher's machine into a workspace, and leaves the original untouched. */
public final class HostSource {
    private HostSource() {}

    /**
     * Makes an independent copy. The top of a git repository keeps its history but none of its configuration or hooks;
     * any other directory is copied as it is, without the {@code .git} of repositories inside it.
     *
     * @param ref a branch, tag or commit to check out; null for the files as they are, uncommitted changes included
     * @param depth how many commits of history to keep; null for all, with every branch and tag
     * @param hidden directories and files that are never copied
     */
    public static void copy(
            Path source,
            @Nullable String ref,
            @Nullable Integer depth,
            Path emptyTarget,
            List<Path> hidden,
            Duration limit)
            throws IOException, InterruptedException {
        if (!Files.isDirectory(source)) {
            throw new IOException(
                    "The source %s is not a directory on the launcher's machine. Check the path.".formatted(source));
        }
        var time = new TimeLimit("Copying " + source, limit);
        try {
            Path from = source.toRealPath();
            Path to = Files.createDirectories(emptyTarget).toRealPath();
            // The target too, or a copy into the source would copy itself.
            Hidden excluded = Hidden.resolving(
                    Stream.concat(hidden.stream(), Stream.of(to)).toList());
            excluded.refuseIfCovers(from);
            if (Git.hasWorkTreeAt(from) || Git.isBare(from)) {
                new RepositoryCopy(from, to, excluded, time).make(ref, depth);
            } else if (ref == null) {
                new FileCopy(excluded, time).everything(from, to);
            } else {
                throw new IOException(
                        "%s is not the top of a git repository, so it has no ref %s. Name the top, or leave out the ref."
                                .formatted(source, ref));
            }
        } catch (AccessDeniedException e) {
            throw new IOException(
                    "Permission denied for %s. Let the launcher's user read it, or have git ignore it."
                            .formatted(e.getFile()),
                    e);
        }
    }
}
