package dev.reins.cli;

import dev.reins.cli.commands.AnswerCommand;
import dev.reins.cli.commands.ArtifactsCommand;
import dev.reins.cli.commands.AttachCommand;
import dev.reins.cli.commands.CancelCommand;
import dev.reins.cli.commands.ConsoleCommand;
import dev.reins.cli.commands.DiffCommand;
import dev.reins.cli.commands.DownCommand;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.commands.InstallCommand;
import dev.reins.cli.commands.ListCommand;
import dev.reins.cli.commands.RemoveCommand;
import dev.reins.cli.commands.RunCommand;
import dev.reins.cli.commands.ShowCommand;
import dev.reins.cli.demo.DemoCommand;
import dev.reins.cli.doctor.DoctorCommand;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "reins",
        description = "Runs coding agents unattended in sandboxes, and keeps every line that they print.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            DemoCommand.class,
            RunCommand.class,
            AttachCommand.class,
            ListCommand.class,
            ShowCommand.class,
            DiffCommand.class,
            ArtifactsCommand.class,
            AnswerCommand.Approve.class,
            AnswerCommand.Deny.class,
            CancelCommand.class,
            RemoveCommand.class,
            ConsoleCommand.class,
            UpCommand.class,
            DownCommand.class,
            InstallCommand.class,
            DoctorCommand.class,
            CommandLine.HelpCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(Main::onBadUsage)
                .setExecutionExceptionHandler((failure, _, _) -> onFailure(failure))
                .execute(arguments.length == 0 ? new String[] {"--help"} : arguments));
    }

    private static int onBadUsage(ParameterException mistake, String[] arguments) {
        Terminal terminal = Terminal.standard();
        terminal.complain(String.valueOf(mistake.getMessage()));
        if (mistake instanceof UnmatchedArgumentException unknown
                && !unknown.getSuggestions().isEmpty()) {
            terminal.say("Did you mean %s?".formatted(unknown.getSuggestions().getFirst()));
        }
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
