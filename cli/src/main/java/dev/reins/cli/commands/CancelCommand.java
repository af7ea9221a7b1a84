package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.DataOption;
import dev.reins.cli.client.Api;
import dev.reins.cli.client.Patience;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description = "Stops runs, and reports how they ended.",
        footer = {"  reins cancel fix-1 fix-2"})
public final class CancelCommand implements Callable<Integer> {
    private static final Duration END_PATIENCE = Duration.ofSeconds(20);

    @Mixin
    private ClientOptions client;

    @Parameters(arity = "1..*", paramLabel = "RUN", description = "The runs' ids.")
    private List<String> runIds = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        try (Api api = client.connect()) {
            return cancel(api, runIds, client.json, client.data);
        }
    }

    /** Cancels them all before it waits for any. Returns the exit code. */
    static int cancel(Api api, List<String> runIds, boolean json, DataOption data) throws InterruptedException {
        List<String> asked = new ArrayList<>();
        int asking = EachRun.perform(runIds, runId -> {
            api.cancel(runId);
            asked.add(runId);
        });
        var patience = new Patience(END_PATIENCE);
        try (var _ = new Activity(Terminal.standard(), "Cancelling")) {
            return Math.max(asking, EachRun.perform(asked, runId -> report(api.awaitEnd(runId, patience), json, data)));
        }
    }

    private static void report(JsonNode state, boolean json, DataOption data) {
        Terminal.Channel out = Terminal.standard().out();
        Run run = Api.typed(state);
        if (json) {
            out.json(state);
        } else if (run.status() == RunStatus.CANCELLED) {
            out.line(Style.PLAIN, Wording.outcome(run, Instant.now(), data::commandLine));
        } else if (run.status().isFinal()) {
            out.line(
                    Style.PLAIN,
                    "%s had already %s".formatted(run.runId(), run.status().wireName()));
        }
        if (!run.status().isFinal()) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "%s is still %s. The cancel is recorded, and takes effect when its launcher sees it."
                            .formatted(run.runId(), run.status().wireName()));
        }
    }
}
