package dev.reins.cli;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

@Command(
        name = "reins",
        description = "Runs coding agents unattended in sandboxes, and keeps every line that they print.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        subcommands = {UpCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, _) -> {
                    if (!(failure instanceof Refusal refusal)) {
                        throw failure;
                    }
                    command.getErr().println("reins: " + refusal.getMessage());
                    return refusal.code() == ErrorCode.UNAVAILABLE ? 1 : 2;
                })
                .execute(arguments));
    }
}
