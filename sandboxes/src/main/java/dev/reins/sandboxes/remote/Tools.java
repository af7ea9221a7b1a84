package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.nio.file.Path;

/** Puts host directories, such as a pinned harness, into a box. A tool's name must change with its content. */
public final class Tools {
    public static final String DIRECTORY = "/opt/reins/tools";

    private Tools() {}

    /** Installs the tool under its own name in the directory, once and atomically. The box need not be a sandbox. */
    public static void install(Box box, Path tool, String directory) throws IOException {
        var shell = new Shell(box, Script.Rise.UNKNOWN);
        String purpose = "install %s in the sandbox".formatted(nameOf(tool));
        Script script = Script.of("tools.sh").with("directory", directory).with("tool", nameOf(tool));
        if (!shell.run(purpose, script).has("installed")) {
            try (var scratch = Scratch.make()) {
                Path file = scratch.directory().resolve("archive");
                shell.patient()
                        .run(
                                purpose,
                                script,
                                Archive.ofTree(tool, mode -> (mode & 0100) == 0 ? 0644 : 0755, file),
                                null);
            }
        }
    }

    static String nameOf(Path tool) {
        return String.valueOf(tool.toAbsolutePath().normalize().getFileName());
    }
}
