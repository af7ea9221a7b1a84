package dev.reins.cli.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.reins.cli.DataOption;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.server.Config;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.sandboxes.SandboxRefusal;
import dev.reins.sandboxes.daytona.DaytonaException;
import dev.reins.schemas.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands that release an image share. */
abstract class ReleaseCommand implements Callable<Integer> {
    /** Those that have images. */
    enum Provider {
        DAYTONA,
        DOCKER
    }

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The server's configuration. Default: config.yaml in the data directory.")
    private @Nullable Path config;

    @Mixin
    private DataOption data = new DataOption();

    @Option(
            names = "--provider",
            paramLabel = "daytona|docker",
            description = "Default: the one of them that launcher.providers has.")
    private @Nullable Provider provider;

    @Option(
            names = "--repo",
            paramLabel = "DIR",
            description = "The git checkout with the image's folder. Default: this one.")
    private Path repository = Path.of(".");

    private final Steps steps = new Steps();

    abstract void run(Releases releases) throws IOException, InterruptedException;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        Config settings = Config.load(config, data.directory());
        try (steps;
                Releases releases = Releases.open(settings, provider(settings), System.getenv(), steps)) {
            run(releases);
            return ExitCode.OK;
        } catch (SandboxRefusal | DaytonaException e) {
            // Their messages are whole sentences, which need no class name.
            boolean aboutTheKey = e instanceof DaytonaException refused && refused.isAboutTheKey();
            throw new IOException(
                    e.getMessage()
                            + (aboutTheKey
                                    ? "\nCheck the API key, what it is allowed, and the organisation's quota."
                                    : ""),
                    e);
        } finally {
            Terminal.standard().flush();
        }
    }

    private Config.ProviderName provider(Config settings) {
        if (provider != null) {
            return Config.ProviderName.valueOf(provider.name());
        }
        List<Config.ProviderName> offered = settings.launcher().providers().stream()
                .filter(name -> name == Config.ProviderName.DAYTONA || name == Config.ProviderName.DOCKER)
                .toList();
        if (offered.size() != 1) {
            throw Field.invalid(
                    "--provider",
                    "is required, unless launcher.providers in the configuration has just one of daytona and docker");
        }
        return offered.getFirst();
    }

    final Checkout checkout(Releases releases) throws IOException, InterruptedException {
        return Checkout.around(repository, releases.workshop().release());
    }

    final Path configFile() {
        return requireNonNullElse(config, data.directory().config());
    }

    /** A command line to suggest, with the options of this one. */
    final String commandLine(String command, ReleaseName name) {
        return data.commandLine("snapshot " + command)
                + (config == null ? "" : " --config " + Wording.shellWord(config.toString()))
                + (provider == null ? "" : " --provider " + provider.name().toLowerCase(Locale.ROOT))
                + (repository.equals(Path.of(".")) ? "" : " --repo " + Wording.shellWord(repository.toString()))
                + " " + name;
    }

    /** A line of the result. */
    final void print(String line) {
        steps.close();
        Terminal.standard().out().line(Style.PLAIN, line);
    }

    private static final class Steps implements Progress, AutoCloseable {
        private @Nullable Activity current;

        @Override
        public void step(String name) {
            close();
            current = Activity.announce(Terminal.standard(), name);
        }

        @Override
        public void note(String line) {
            Terminal.standard().warn(line);
        }

        @Override
        public void close() {
            if (current != null) {
                current.close();
                current = null;
            }
        }
    }
}
