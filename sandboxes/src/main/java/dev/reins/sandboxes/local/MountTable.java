package dev.reins.sandboxes.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Bubblewrap's mount arguments for one job, with a cover over each hidden path that a mount would show. */
final class MountTable {
    private final List<Path> hidden = new ArrayList<>();
    private final List<String> mounts = new ArrayList<>();

    /** Whether each cover is a directory. Sorted, so that a directory comes before what is in it. */
    private final TreeMap<Path, Boolean> covers = new TreeMap<>();

    MountTable(List<Path> hidden) throws IOException {
        for (Path path : hidden) {
            if (Files.exists(path)) {
                this.hidden.add(path.toRealPath());
            }
        }
    }

    boolean hides(Path path) throws IOException {
        return hidden.stream().anyMatch(path.toRealPath()::startsWith);
    }

    /** Shows a top-level directory as the host has it: as a link, a directory or not at all. */
    void mirror(Path path) throws IOException {
        if (Files.isSymbolicLink(path)) {
            mounts.addAll(List.of("--symlink", Files.readSymbolicLink(path).toString(), path.toString()));
        } else {
            showIfPresent(path);
        }
    }

    void showIfPresent(Path path) throws IOException {
        if (Files.exists(path) && !hides(path)) {
            show(path, path);
        }
    }

    /** Mounts read-only. */
    void show(Path source, Path target) throws IOException {
        Path real = source.toRealPath();
        // Bubblewrap would make the missing parents private to root.
        mounts.addAll(
                List.of("--dir", String.valueOf(target.getParent()), "--ro-bind", real.toString(), target.toString()));
        for (Path path : hidden) {
            if (path.startsWith(real)) {
                covers.put(target.resolve(real.relativize(path)), Files.isDirectory(path));
            }
        }
    }

    /** Mounts writable. */
    void share(Path source, Path target) {
        mounts.addAll(List.of("--dir", target.toString(), "--bind", source.toString(), target.toString()));
    }

    void overlay(Overlay overlay, Path target, boolean readOnly) {
        mounts.addAll(List.of(
                "--dir", target.toString(), "--overlay-src", overlay.lower().toString()));
        mounts.addAll(
                readOnly
                        ? List.of("--overlay-src", overlay.upper().toString(), "--ro-overlay", target.toString())
                        : List.of(
                                "--overlay",
                                overlay.upper().toString(),
                                overlay.work().toString(),
                                target.toString()));
    }

    List<String> arguments() {
        var arguments = new ArrayList<>(mounts);
        covers.forEach((path, directory) -> {
            if (covers.headMap(path).keySet().stream().noneMatch(path::startsWith)) {
                String target = path.toString();
                arguments.addAll(
                        directory
                                ? List.of("--tmpfs", target, "--remount-ro", target)
                                : List.of("--ro-bind", "/dev/null", target));
            }
        });
        return arguments;
    }
}
