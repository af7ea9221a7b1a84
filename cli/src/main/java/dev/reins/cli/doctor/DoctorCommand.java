package dev.reins.cli.doctor;

import dev.reins.cli.DataOption;
import dev.reins.cli.client.Endpoint;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.LauncherWiring;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.pins.SearchPath;
import dev.reins.sandboxes.SandboxProvider;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Checks what runs need, and says how to mend what is wrong.",
        footer = {"  reins doctor", "  reins doctor --config config.yaml --json"})
public final class DoctorCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Mixin
    private DataOption data;

    @Option(names = "--config", paramLabel = "FILE", description = "The configuration, as for `up`.")
    private @Nullable Path configFile;

    @Option(
            names = "--kafka",
            paramLabel = "FILE",
            description = "A Kafka client properties file, as for `up`. Default: the running server's.")
    private @Nullable Path kafka;

    @Option(names = "--json", description = "Print the findings as one JSON object.")
    private boolean json;

    private final Terminal terminal = Terminal.standard();

    record Report(boolean ok, List<Check.Result> checks) {}

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Check.Result> results;
        try (var _ = new Activity(terminal, "Checking")) {
            Optional<Endpoint> remote = data.isGiven() ? Optional.empty() : Endpoint.fromEnvironment(System.getenv());
            results = remote.isPresent()
                    ? Check.runAll(
                            List.of(
                                    MachineChecks.jdk(),
                                    Check.vital("server", () -> ServerChecks.gateway(remote.get()))),
                            PATIENCE)
                    : checkThisMachine(data.directory());
        }
        var report = new Report(results.stream().noneMatch(result -> result.level() == Finding.Level.PROBLEM), results);
        if (json) {
            terminal.out().json(report);
        } else {
            print(report);
        }
        terminal.flush();
        return report.ok() ? ExitCode.OK : ExitCode.FAILED;
    }

    private List<Check.Result> checkThisMachine(DataDirectory directory) throws IOException, InterruptedException {
        List<Check> checks = new ArrayList<>(List.of(MachineChecks.jdk()));
        checks.addAll(MachineChecks.programs(SearchPath.ofThisProcess()));
        checks.add(MachineChecks.data(directory.root()));
        Config config;
        try {
            config = Config.load(configFile, directory);
            Path file = configFile != null ? configFile : directory.config();
            checks.add(Check.vital(
                    "config",
                    () -> Finding.ok(
                            file + (Files.exists(file) ? " is valid." : " does not exist, so the defaults apply."))));
        } catch (Refusal refusal) {
            config = Config.defaults();
            checks.add(Check.vital(
                    "config", () -> Finding.problem(refusal.getMessage() + " The checks below assume the defaults.")));
        }
        // Not in the data directory, which the doctor leaves as it is.
        Path sandboxes = Files.createTempDirectory("reins-doctor");
        List<SandboxProvider> providers = LauncherWiring.providers(
                config, sandboxes, LauncherWiring.hidden(config, directory, configFile, kafka));
        try {
            checks.addAll(new SandboxChecks(providers, new PinCache(PinCache.defaultDirectory(System.getenv()))).all());
            checks.addAll(new ModelChecks(config, System.getenv()).all());
            checks.addAll(new EgressChecks(providers, config, System.getenv()).all());
            checks.addAll(new ServerChecks(directory, config, kafka).all());
            return Check.runAll(checks, PATIENCE);
        } finally {
            providers.forEach(SandboxProvider::close);
            if (!sandboxes.toFile().delete()) {
                terminal.warn("A trial sandbox is left in %s. It can be deleted.".formatted(sandboxes));
            }
        }
    }

    private void print(Report report) {
        int width = report.checks().stream()
                .mapToInt(result -> result.name().length())
                .max()
                .orElseThrow();
        for (Check.Result result : report.checks()) {
            Style style = switch (result.level()) {
                case OK -> Style.GREEN;
                case WARNING -> Style.YELLOW;
                case PROBLEM -> Style.RED;
            };
            terminal.out().text(style, "%-9s".formatted(result.level().word()));
            terminal.out()
                    .endLine(
                            Style.PLAIN,
                            result.name()
                                    + " ".repeat(width + 2 - result.name().length())
                                    + result.message().replaceAll("\\s*\\R\\s*", " "));
        }
    }
}
