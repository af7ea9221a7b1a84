package dev.reins.launcher.scripted;

import dev.reins.schemas.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Which process serves a directory's scripted model.
 *
 * @param instance a random word among that process's arguments, which one that merely inherits its pid lacks
 */
record ModelRecord(String instance, long pid, int port) {
    private static final String FILE = "model.json";

    static Optional<ModelRecord> read(Path directory) {
        try {
            return Optional.ofNullable(
                    Json.MAPPER.readValue(directory.resolve(FILE).toFile(), ModelRecord.class));
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    void write(Path directory) throws IOException {
        Path draft = Files.write(directory.resolve(FILE + ".new"), Json.bytes(this));
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
    }

    static void delete(Path directory) throws IOException {
        Files.deleteIfExists(directory.resolve(FILE));
    }

    Optional<ProcessHandle> process() {
        return ProcessHandle.of(pid)
                .filter(process ->
                        process.info().arguments().stream().flatMap(Stream::of).anyMatch(it -> it.equals(instance)));
    }
}
