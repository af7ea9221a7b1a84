package dev.reins.sandboxes;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** A file to put into a sandbox, at a relative path that stays inside its root. */
public record SandboxFile(Root root, String path, byte[] content, boolean executable) {
    public enum Root {
        WORKSPACE,
        HOME
    }

    /** The names that lead from the root to the file. */
    public List<String> names() throws IOException {
        List<String> names = Stream.of(path.split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .toList();
        if (path.startsWith("/") || path.indexOf('\0') >= 0 || names.isEmpty() || names.contains("..")) {
            throw new IOException(
                    "Cannot write '%s' into the sandbox. Give a file's relative path, without '..'.".formatted(path));
        }
        return names;
    }
}
