package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.client.Follower;
import dev.reins.cli.view.LiveView;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.Run;
import java.time.Duration;

/** What {@code run} and {@code attach} share: showing a run until it ends. */
final class Following {
    private Following() {}

    static OnInterrupt detachOnInterrupt(ClientOptions client, String runId) {
        String advice = "Detached; the run goes on.\nFollow it with %s, or stop it with %s."
                .formatted(client.suggest("attach " + runId), client.suggest("cancel " + runId));
        return new OnInterrupt(Duration.ofSeconds(1), () -> Terminal.standard().farewell(advice));
    }

    /** Returns the exit code. */
    static int toEnd(Api api, Run run, long after, ClientOptions client) throws InterruptedException {
        Terminal terminal = Terminal.standard();
        var follower = new Follower(api, run.runId(), after, terminal::warn, client.data::commandLine);
        if (client.json) {
            JsonNode ended = follower.follow(entries -> {
                entries.forEach(terminal.out()::json);
                terminal.flush();
            });
            terminal.out().json(ended);
            terminal.flush();
            return ExitCode.of(Api.typed(ended).status());
        }
        try (var view = new LiveView(terminal, run, client.data::commandLine);
                var _ = new QueueWatch(api, run, view::showWait)) {
            Run ended = Api.typed(follower.follow(view::show));
            view.end(ended);
            return ExitCode.of(ended.status());
        }
    }
}
