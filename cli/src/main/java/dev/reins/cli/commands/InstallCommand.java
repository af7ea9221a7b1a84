package dev.reins.cli.commands;

import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.harnesses.Architecture;
import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Pin;
import dev.reins.launcher.pins.PinCache;
import dev.reins.schemas.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "install",
        description = "Fetches pinned harnesses now, so that later runs need no registry.",
        footer = {"  reins install codex", "  reins install --arch x64 claude-code"})
public final class InstallCommand implements Callable<Integer> {
    private static final Duration INSTALL_PATIENCE = Duration.ofMinutes(20);

    @Parameters(paramLabel = "HARNESS", description = "Default: all of them.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--arch",
            paramLabel = "x64|arm64",
            description = "The sandboxes' processor. Default: this machine's.")
    private String architecture = Architecture.ofThisMachine().npmName();

    @Override
    public Integer call() throws InterruptedException {
        Terminal terminal = Terminal.standard();
        Architecture target =
                Architecture.named(architecture).orElseThrow(() -> Field.invalid("--arch", "must be x64 or arm64"));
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
                        : " is installed in " + install(harness.pin().get().on(target), terminal);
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
