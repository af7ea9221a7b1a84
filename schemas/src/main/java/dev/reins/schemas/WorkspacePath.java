package dev.reins.schemas;

import java.util.Arrays;
import java.util.List;

/** Paths in a request, which may be relative to the workspace or start with {@code /workspace/}. */
public final class WorkspacePath {
    private static final String ROOT = "/workspace/";
    private static final int MAX_CHARS = 1024;

    private WorkspacePath() {}

    /** As {@link #relative}, but the workspace itself is allowed, and is the empty path. */
    public static String relativeOrEmpty(String field, String path) {
        return path.matches("(|\\.|/workspace)/?") ? "" : relative(field, path);
    }

    /** The path from the workspace, in its one spelling; refuses one that leads anywhere else. */
    public static String relative(String field, String path) {
        String inside = path.startsWith(ROOT) ? path.substring(ROOT.length()) : path;
        List<String> names = Arrays.stream(inside.split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (inside.startsWith("/")
                || names.isEmpty()
                || names.contains("..")
                || path.indexOf('\0') >= 0
                || path.length() > MAX_CHARS) {
            throw Field.invalid(field, "must be a path inside the workspace, such as docs/notes.md, with no `..`");
        }
        return String.join("/", names);
    }
}
