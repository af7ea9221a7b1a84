package dev.reins.cli;

import dev.reins.cli.server.DataDirectory;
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
}
