package dev.reins.launcher.pins;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Whole directories. Links are never followed. */
public final class FileTree {
    private FileTree() {}

    /** Parents first. */
    static List<Path> list(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            return paths.toList();
        }
    }

    public static void delete(Path root) throws IOException {
        if (Files.exists(root)) {
            for (Path path : list(root).reversed()) {
                Files.delete(path);
            }
        }
    }
}
