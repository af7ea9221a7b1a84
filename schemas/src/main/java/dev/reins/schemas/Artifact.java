package dev.reins.schemas;

import java.util.stream.Stream;

/**
 * A file that a run handed back.
 *
 * @param path in the workspace
 */
public record Artifact(String path, long size, String sha256) {
    /** Whether a path stays under the directory that it is put in, and out of any repository's own files. */
    public static boolean isPlain(String path) {
        return path.indexOf('\0') < 0
                && Stream.of(path.split("/", -1)).noneMatch(name -> name.matches("(?i)|\\.|\\.\\.|\\.git"));
    }
}
