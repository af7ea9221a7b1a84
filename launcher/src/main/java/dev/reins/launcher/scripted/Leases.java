package dev.reins.launcher.scripted;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/** Who needs a scripted model: an empty file for each holder, whose time of modification is when its lease runs out. */
final class Leases {
    private final Path directory;

    Leases(Path modelDirectory) {
        directory = modelDirectory.resolve("leases");
    }

    void grant(String holder, Instant until) throws IOException {
        Path lease = Files.createDirectories(directory).resolve(holder);
        if (Files.notExists(lease)) {
            Files.setLastModifiedTime(Files.write(lease, new byte[0]), FileTime.from(until));
        }
    }

    void end(String holder) throws IOException {
        Files.deleteIfExists(directory.resolve(holder));
    }

    boolean anyHolds() {
        File[] leases = directory.toFile().listFiles(lease -> lease.lastModified() > System.currentTimeMillis());
        return leases != null && leases.length > 0;
    }
}
