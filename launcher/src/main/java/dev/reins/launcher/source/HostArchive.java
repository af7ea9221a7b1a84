package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Packs a directory of the launcher's machine for a sandbox. Links stay links, so none is followed on the host. */
public final class HostArchive {
    private static final int MAX_BYTES = 128 << 20;

    private HostArchive() {}

    /** A tar file of what {@link HostSource} would copy, without the history. */
    public static byte[] of(Path source, @Nullable String ref, Path scratch, List<Path> hidden, Duration limit)
            throws IOException, InterruptedException {

        Path copy = scratch.resolve("copy");
        Path archive = scratch.resolve("copy.tar");
        HostSource.copy(source, ref, 1, copy, hidden, limit);
        var tar = new ProcessBuilder("tar", "-cf", archive.toString(), "--exclude=.git", "-C", copy.toString(), ".");
        // Else the tar of macOS adds a ._ file beside each that has extended attributes.
        tar.environment().put("COPYFILE_DISABLE", "1");
        HostCommand packed =
                HostCommand.run(tar, new byte[0], new TimeLimit("Packing " + source, limit), "Install tar.");
        if (packed.status() != 0) {
            throw new IOException("%s cannot be packed: %s".formatted(source, packed.stderr()));
        } else if (Files.size(archive) > MAX_BYTES) {
            throw new IOException("%s holds more than %d MiB. Name a smaller directory in it as the url."
                    .formatted(source, MAX_BYTES >> 20));
        }
        return Files.readAllBytes(archive);
    }
}
