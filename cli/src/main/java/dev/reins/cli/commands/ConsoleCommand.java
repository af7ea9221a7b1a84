package dev.reins.cli.commands;

import dev.reins.cli.DataOption;
import dev.reins.cli.client.Endpoint;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "console",
        description = "Prints a link that opens the console and signs in. It holds the token.",
        footer = {"  reins console"})
public final class ConsoleCommand implements Callable<Integer> {
    @Mixin
    private DataOption data;

    @Override
    public Integer call() {
        Endpoint gateway = Endpoint.fromEnvironment(System.getenv()).orElseGet(() -> Endpoint.of(data.directory()));
        Terminal terminal = Terminal.standard();
        terminal.out().line(Style.PLAIN, gateway.consoleLink());
        terminal.flush();
        return ExitCode.OK;
    }
}
