package dev.reins.cli.commands;

import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Pin;
import dev.reins.launcher.pins.PinCache;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "install", description = "Fetches pinned harnesses now, so that later runs need no registry.")
public final class InstallCommand implements Callable<Integer> {
    private static final Duration INSTALL_PATIENCE = Duration.ofMinutes(20);

    @Parameters(paramLabel = "HARNESS", description = "Default: all of them.")
    private List<String> names = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Terminal terminal = Terminal.standard();
        List<Harness> harnesses = names.isEmpty()
                ? Harnesses.all().stream()
                        .filter(harness -> harness.pin().isPresent())
                        .toList()
                : names.stream()
                        .map(name -> Harnesses.require(name.toLowerCase(Locale.ROOT)))
                        .toList();
        int exitCode = ExitCode.OK;
        for (Harness harness : harnesses) {
            try {
                String outcome = harness.pin().isEmpty()
                        ? " has nothing to install"
                        : " is installed in " + install(harness.pin().get(), terminal);
                terminal.out().line(Style.PLAIN, harness.name() + outcome);
                terminal.flush();
            } catch (IOException e) {
                terminal.complain("%s was not installed. %s".formatted(harness.name(), Wording.failure(e)));
                exitCode = ExitCode.FAILED;
            }
        }
        return exitCode;
    }

    /** Returns the pin's directory, showing progress if it has to be fetched. */
    public static Path install(Pin pin, Terminal terminal) throws IOException, InterruptedException {
        var cache = new PinCache(PinCache.defaultDirectory(System.getenv()));
        Optional<Path> installed = cache.installed(pin);
        if (installed.isPresent()) {
            return installed.get();
        }
        try (var _ = Activity.announce(terminal, "Installing " + pin.name())) {
            return cache.install(pin, INSTALL_PATIENCE);
        }
    }
}
