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
        if (!isInstalled(shell, tool, directory)) {
            try (var scratch = Scratch.make()) {
                shell.patient().run(purpose(tool), script(tool, directory), PackedTools.of(tool, scratch), null);
            }
        }
    }

    static boolean isInstalled(Shell shell, Path tool, String directory) throws IOException {
        return shell.run(purpose(tool), script(tool, directory)).has("installed");
    }

    private static String purpose(Path tool) {
        return "install %s in the sandbox".formatted(nameOf(tool));
    }

    private static Script script(Path tool, String directory) {
        return Script.of("tools.sh").with("directory", directory).with("tool", nameOf(tool));
    }

    static String nameOf(Path tool) {
        return String.valueOf(tool.toAbsolutePath().normalize().getFileName());
    }
}
