package dev.reins.cli;

import static java.util.Objects.requireNonNull;

import dev.reins.cli.commands.AnswerCommand;
import dev.reins.cli.commands.ArtifactsCommand;
import dev.reins.cli.commands.AttachCommand;
import dev.reins.cli.commands.CancelCommand;
import dev.reins.cli.commands.ConsoleCommand;
import dev.reins.cli.commands.DiffCommand;
import dev.reins.cli.commands.DownCommand;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.commands.FilesCommand;
import dev.reins.cli.commands.InstallCommand;
import dev.reins.cli.commands.ListCommand;
import dev.reins.cli.commands.OpenCommand;
import dev.reins.cli.commands.RemoveCommand;
import dev.reins.cli.commands.RunCommand;
import dev.reins.cli.commands.ShowCommand;
import dev.reins.cli.demo.DemoCommand;
import dev.reins.cli.doctor.DoctorCommand;
import dev.reins.cli.snapshot.SnapshotCommand;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

@Command(
        name = "reins",
        description = "Runs coding agents unattended in sandboxes, and keeps every line that they print.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        footerHeading = "%nExamples:%n",
        footer = {"  reins demo", "  reins run --repo . \"Fix the failing test.\"", "  reins help run"})
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            RunCommand.class,
            AttachCommand.class,
            ListCommand.class,
            ShowCommand.class,
            DiffCommand.class,
            ArtifactsCommand.class,
            FilesCommand.class,
            OpenCommand.class,
            AnswerCommand.Approve.class,
            AnswerCommand.Deny.class,
            CancelCommand.class,
            RemoveCommand.class,
            ConsoleCommand.class,
            UpCommand.class,
            DownCommand.class,
            InstallCommand.class,
            SnapshotCommand.class,
            DoctorCommand.class,
            CompletionCommand.class);

    private Main() {}

    public static void main(String[] arguments) {
        String[] words = arguments.length == 0 ? new String[] {"--help"} : arguments;
        System.exit(parser(words[0]).execute(words));
    }

    /** Knows only the command that the first word names, if it names one: reading them all would slow every start. */
    static CommandLine parser(String firstWord) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> requireNonNull(command.getAnnotation(Command.class))
                        .name()
                        .equals(firstWord))
                .toList();
        var parser = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(parser::addSubcommand);
        return parser.addSubcommand(new CommandLine.HelpCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(Main::onBadUsage)
                .setExecutionExceptionHandler((failure, _, _) -> onFailure(failure));
    }

    private static int onBadUsage(ParameterException mistake, String[] arguments) {
        Terminal terminal = Terminal.standard();
        terminal.complain(Mistakes.explain(mistake));
        terminal.say("See `%s --help`."
                .formatted(mistake.getCommandLine().getCommandSpec().qualifiedName()));
        return ExitCode.BAD_USAGE;
    }

    private static int onFailure(Exception failure) throws Exception {
        if (failure instanceof Terminal.PipeClosed) {
            return ExitCode.PIPE_CLOSED;
        }
        Terminal.standard()
                .complain(
                        switch (failure) {
                            case Refusal _, IOException _, UncheckedIOException _ -> Wording.failure(failure);
                            default -> throw failure;
                        });
        return failure instanceof Refusal refusal ? ExitCode.of(refusal) : ExitCode.FAILED;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"reins " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
