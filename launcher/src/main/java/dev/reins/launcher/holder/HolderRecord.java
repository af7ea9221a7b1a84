package dev.reins.launcher.holder;

import dev.reins.schemas.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * Which process serves a holder's directory. That process ends when this no longer names it.
 *
 * @param instance a random word among its arguments
 * @param pid for people. A launcher in another container could make nothing of it
 * @param endpoint a digest of the model's URL
 */
record HolderRecord(String instance, long pid, int port, String endpoint) {
    private static final String FILE = "holder.json";

    static Optional<HolderRecord> read(Path directory) {
        try {
            return Optional.ofNullable(
                    Json.MAPPER.readValue(directory.resolve(FILE).toFile(), HolderRecord.class));
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    static boolean exists(Path directory) {
        return !Files.notExists(directory.resolve(FILE));
    }

    void write(Path directory) throws IOException {
        Path draft = Files.write(directory.resolve(FILE + ".new"), Json.bytes(this));
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
    }

    static void delete(Path directory) throws IOException {
        Files.deleteIfExists(directory.resolve(FILE));
    }
}
