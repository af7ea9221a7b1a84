package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.cli.view.RunTables;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Field;
import dev.reins.schemas.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "ls",
        description = "Lists runs, newest first.",
        footer = {"  reins ls --status running,waiting", "  reins ls --label team=core --json"})
public final class ListCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Option(
            names = "--status",
            split = ",",
            paramLabel = "STATUS",
            description = "Some of queued, preparing, running, waiting, succeeded, failed and cancelled.")
    private List<RunStatus> statuses = new ArrayList<>();

    @Option(names = "--label", paramLabel = "KEY=VALUE", description = "Only runs with this label. Repeatable.")
    private Map<String, String> labels = new HashMap<>();

    @Option(names = "--thread", paramLabel = "ID", description = "Only the runs of this thread.")
    private @Nullable String thread;

    @Option(
            names = {"-n", "--limit"},
            paramLabel = "N",
            description = "How many to list. Default: ${DEFAULT-VALUE}.")
    private int limit = 50;

    @Option(names = "--cursor", paramLabel = "CURSOR", description = "Go on from where an earlier listing stopped.")
    private @Nullable String cursor;

    @Override
    public Integer call() throws InterruptedException {
        Field.positive("--limit", limit);
        Terminal terminal = Terminal.standard();
        try (Api api = client.connect()) {
            Api.Page page = api.list(statuses, labels, thread, limit, cursor);
            if (client.json) {
                terminal.out().json(page);
            } else if (page.runs().isEmpty()) {
                terminal.say(
                        statuses.isEmpty() && labels.isEmpty() && thread == null
                                ? "There are no runs."
                                : "No run matches.");
            } else {
                RunTables.list(page.runs().stream().map(Api::typed).toList(), Instant.now(), terminal.out());
                if (page.nextCursor() != null) {
                    terminal.say(Style.DIM, "There are more: raise --limit, or add --cursor " + page.nextCursor());
                }
            }
        }
        terminal.flush();
        return ExitCode.OK;
    }
}
