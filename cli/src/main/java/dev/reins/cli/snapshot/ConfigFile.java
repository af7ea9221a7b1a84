package dev.reins.cli.snapshot;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** Changes one value of a configuration file, at once or not at all. */
final class ConfigFile {
    private ConfigFile() {}

    static void set(Path file, List<String> field, String value) throws IOException {
        Path real = file.toRealPath();
        byte[] before = Files.readAllBytes(real);
        byte[] after =
                ConfigEdit.set(before, file.toString().toLowerCase(Locale.ROOT).endsWith(".json"), field, value);
        if (!Arrays.equals(before, after)) {
            Path next = real.resolveSibling(".reins-" + UUID.randomUUID());
            try {
                // For its owner and mode.
                Files.copy(real, next, StandardCopyOption.COPY_ATTRIBUTES);
                Files.write(next, after, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.SYNC);
                Files.move(next, real, StandardCopyOption.ATOMIC_MOVE);
            } catch (AccessDeniedException e) {
                throw new IOException(
                        "%s is unchanged: you may not write to it or to its directory.".formatted(real), e);
            } finally {
                Files.deleteIfExists(next);
            }
        }
    }
}
