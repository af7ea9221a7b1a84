package dev.reins.sandboxes.remote;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;

/** A private directory on this host. A box has no place here, so what a killed process leaves goes by its age. */
record Scratch(Path directory) implements Closeable {
    private static final String PREFIX = "reins-scratch-";
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

    static Scratch make() throws IOException {
        Path directory = Files.createTempDirectory(PREFIX);
        Instant limit = Instant.now().minus(ABANDONED_AFTER);
        try (DirectoryStream<Path> others = Files.newDirectoryStream(directory.resolveSibling("."), PREFIX + "*")) {
            for (Path other : others) {
                try {
                    if (Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(directory))
                            && Files.getLastModifiedTime(other).toInstant().isBefore(limit)) {
                        remove(other);
                    }
                } catch (IOException _) {
                    // Another process is removing it.
                }
            }
        }
        return new Scratch(directory);
    }

    @Override
    public void close() throws IOException {
        remove(directory);
    }

    private static void remove(Path path) throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
                for (Path entry : entries) {
                    remove(entry);
                }
            }
        }
        Files.deleteIfExists(path);
    }
}
