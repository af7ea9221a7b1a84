package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.view.RunTables;
import dev.reins.cli.view.Terminal;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "show",
        description = "Shows how a run stands.",
        footer = {"  reins show fix-1", "  reins show fix-1 --json | jq .output"})
public final class ShowCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Override
    public Integer call() throws InterruptedException {
        Terminal terminal = Terminal.standard();
        try (Api api = client.connect()) {
            JsonNode run = api.find(runId);
            if (client.json) {
                terminal.out().json(run);
            } else {
                RunTables.details(Api.typed(run), Instant.now(), terminal.out());
            }
        }
        terminal.flush();
        return ExitCode.OK;
    }
}
