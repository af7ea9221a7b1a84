package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Field;
import dev.reins.schemas.Run;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Prints all that a finished run changed, for `git apply`.",
        footer = {"  reins diff fix-1 | git apply"})
public final class DiffCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (client.json) {
            throw Field.invalid("--json", "does not go with a patch. `reins show --json` has its size");
        }
        Terminal terminal = Terminal.standard();
        try (Api api = client.connect()) {
            Run run = Api.typed(api.find(runId));
            // Some may be of files that the patch leaves out.
            run.warnings().forEach(terminal::warn);
            if (run.changes() != null && run.changes().files() == 0) {
                terminal.say("The patch of %s is empty.".formatted(runId));
            }
            api.patch(runId, terminal.out()::patch);
        }
        terminal.flush();
        return ExitCode.OK;
    }
}
