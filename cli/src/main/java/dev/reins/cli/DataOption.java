package dev.reins.cli;

import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.view.Wording;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

public final class DataOption {
    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The data directory. Default: REINS_DATA, else ~/.local/share/reins.")
    private @Nullable Path given;

    public boolean isGiven() {
        return given != null;
    }

    public DataDirectory directory() {
        return given != null ? new DataDirectory(given) : DataDirectory.byDefault(System.getenv());
    }

    /** A command line to suggest, which reaches the same server. */
    public String commandLine(String command) {
        return "reins " + command
                + (isGiven() ? " --data " + Wording.shellWord(directory().root().toString()) : "");
    }
}
