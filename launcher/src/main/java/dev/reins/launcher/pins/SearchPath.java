package dev.reins.launcher.pins;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** A value of {@code PATH}. */
public record SearchPath(String directories) {
    public static SearchPath ofThisProcess() {
        return new SearchPath(System.getenv().getOrDefault("PATH", ""));
    }

    public Optional<Path> find(String program) {
        return Stream.of(directories.split(":"))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program).toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }
}
