package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.schemas.Run;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "attach",
        description = "Shows a run from its start and follows it to its end. Exits as `run` does.",
        footer = {"  reins attach fix-1", "  reins attach fix-1 --after 200 --json"})
public final class AttachCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Option(names = "--after", paramLabel = "N", description = "Skip the journal's first N entries.")
    private long after;

    @Parameters(paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Override
    public Integer call() throws InterruptedException {
        try (Api api = client.connect()) {
            Run run = Api.typed(api.find(runId));
            try (var _ = Following.detachOnInterrupt(client, runId)) {
                return Following.toEnd(api, run, after, client);
            }
        }
    }
}
