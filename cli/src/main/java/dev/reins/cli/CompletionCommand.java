package dev.reins.cli;

import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = "Prints a script with which Tab completes commands and options.",
        footer = {
            "  source <(reins completion bash)   # in ~/.bashrc",
            "  source <(reins completion zsh)    # in ~/.zshrc"
        })
final class CompletionCommand implements Callable<Integer> {
    enum Shell {
        BASH,
        ZSH
    }

    /** The script suits itself to either, so this only turns other shells away. */
    @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
    Shell shell;

    @Override
    public Integer call() {
        Terminal terminal = Terminal.standard();
        terminal.out().text(Style.PLAIN, AutoComplete.bash("reins", Main.parser("")));
        terminal.flush();
        return ExitCode.OK;
    }
}
