package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Real paths under which nothing may be copied. */
record Hidden(List<Path> roots) {
    static Hidden resolving(List<Path> paths) throws IOException {
        var roots = new ArrayList<Path>();
        for (Path path : paths) {
            roots.add(
                    Files.exists(path)
                            ? path.toRealPath()
                            : path.toAbsolutePath().normalize());
        }
        return new Hidden(List.copyOf(roots));
    }

    boolean covers(Path realPath) {
        return roots.stream().anyMatch(realPath::startsWith);
    }

    void refuseIfCovers(Path realPath) throws IOException {
        if (covers(realPath)) {
            throw new IOException(
                    "%s is in a directory that is hidden from runs. Use a source outside it.".formatted(realPath));
        }
    }

    /** Those inside the directory, relative to it. */
    List<Path> inside(Path directory) {
        return roots.stream()
                .filter(root -> root.startsWith(directory))
                .map(directory::relativize)
                .toList();
    }
}
