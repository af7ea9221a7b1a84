package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "rm",
        description = "Erases finished runs and their journals, for good.",
        footer = {"  reins rm fix-1 fix-2"})
public final class RemoveCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(arity = "1..*", paramLabel = "RUN", description = "The runs' ids.")
    private List<String> runIds = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Terminal.Channel out = Terminal.standard().out();
        try (Api api = client.connect()) {
            return EachRun.perform(runIds, runId -> {
                api.erase(runId);
                if (client.json) {
                    out.json(Json.object().put("runId", runId).put("erased", true));
                } else {
                    out.line(Style.PLAIN, runId + " erased");
                }
            });
        }
    }
}
