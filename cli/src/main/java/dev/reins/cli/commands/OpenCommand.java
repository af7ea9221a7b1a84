package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "open",
        description = "Starts a service in a run's sandbox, and prints a short-lived URL that lets anyone in.",
        footer = {"  reins open fix-1 browser", "  xdg-open \"$(reins open fix-1 editor)\""})
public final class OpenCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Parameters(
            index = "1",
            paramLabel = "SERVICE",
            description = "browser, editor, or a name from the request's sandbox.ports.")
    private String service;

    @Override
    public Integer call() throws InterruptedException {
        Terminal terminal = Terminal.standard();
        try (Api api = client.connect()) {
            JsonNode signed = api.startService(runId, service);
            if (client.json) {
                terminal.out().json(signed);
            } else {
                terminal.out().line(Style.PLAIN, signed.path("url").asText());
            }
        }
        terminal.flush();
        return ExitCode.OK;
    }
}
