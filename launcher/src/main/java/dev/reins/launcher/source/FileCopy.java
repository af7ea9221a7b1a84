package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Set;

/** Copies the files that a {@link SourceWalk} visits, with their modes and times. */
final class FileCopy {
    private static final Set<PosixFilePermission> OWNER_ALL = PosixFilePermissions.fromString("rwx------");

    private final Hidden hidden;
    private final TimeLimit limit;

    FileCopy(Hidden hidden, TimeLimit limit) {
        this.hidden = hidden;
        this.limit = limit;
    }

    void everything(Path from, Path to) throws IOException, InterruptedException {
        copying(from, to).everything(from);
    }

    void workTree(Path from, Path to) throws IOException, InterruptedException {
        copying(from, to).workTree(from);
    }

    private SourceWalk copying(Path from, Path to) {
        return new SourceWalk(
                hidden, limit, (path, original) -> copy(path, original, to.resolve(from.relativize(path))));
    }

    private static void copy(Path from, PosixFileAttributes original, Path to) throws IOException {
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
        }
    }
}
