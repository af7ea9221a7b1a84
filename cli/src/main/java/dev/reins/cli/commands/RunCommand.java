package dev.reins.cli.commands;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.client.LocalServer;
import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Submits a run and follows it. Starts a server if there is none.",
        sortOptions = false,
        customSynopsis = {"reins run [OPTIONS] [PROMPT]", "       reins run [OPTIONS] -- PROGRAM [ARGS...]"},
        footer = {
            "  reins run --repo . \"Fix the failing test.\"",
            "  reins run --repo . - < prompt.md",
            "  reins run --repo . -- make test",
            "  reins run -f request.yaml --id fix-1 --detach",
            "%nExits 0 if the run succeeded, 1 if it failed, 2 for a bad request, 3 if it was cancelled. Ctrl-C detaches."
        })
public final class RunCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Mixin
    private RequestOptions options;

    @Option(
            names = {"-d", "--detach"},
            description = "Print the run's id and return at once.")
    private boolean detach;

    @Option(names = "--config", paramLabel = "FILE", description = "The configuration of the server that this starts.")
    private @Nullable Path config;

    @Mixin
    private ClientOptions client;

    @Parameters(paramLabel = "PROMPT", description = "What the agent is to do; - reads it from standard input.")
    private List<String> words = new ArrayList<>();

    private final Terminal terminal = Terminal.standard();

    @Override
    public Integer call() throws IOException, InterruptedException {
        RunRequest request = request();
        if (client.remote().isEmpty()) {
            ensureServer(client.data.directory());
        } else if (config != null) {
            throw Field.invalid(
                    "--config", "would be ignored by the server that REINS_URL names. Leave one of them out");
        }
        try (Api api = client.connect();
                var _ = Following.detachOnInterrupt(client, requireNonNull(request.runId()))) {
            JsonNode admitted = api.submit(request, terminal::warn);
            Run run = Api.typed(admitted);
            if (detach) {
                printDetached(admitted, run.runId());
                return ExitCode.OK;
            } else if (!client.json) {
                terminal.say(Style.DIM, "· %s (%s)".formatted(run.runId(), run.harness()));
            }
            return Following.toEnd(api, run, 0, client);
        }
    }

    private RunRequest request() throws IOException {
        List<String> typed = spec.root().commandLine().getParseResult().originalArgs();
        if (!"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
                && typed.stream().anyMatch(word -> word.contains("\uFFFD"))) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "An argument has characters that this locale cannot carry. Set LC_ALL=C.UTF-8.");
        }
        int afterDashes = typed.contains("--") ? typed.size() - typed.indexOf("--") - 1 : 0;
        int split = words.size() - afterDashes;
        return options.request(
                words.subList(0, split),
                words.subList(split, words.size()),
                System.in,
                new SourcePaths(client.remote().isEmpty(), terminal::say),
                Path.of("").toAbsolutePath());
    }

    private void ensureServer(DataDirectory data) throws IOException, InterruptedException {
        Config wanted = config == null ? null : Config.load(config, data);
        if (data.runningServer().isEmpty()) {
            try (var _ = Activity.announce(terminal, "Starting a server in the background")) {
                new LocalServer(data)
                        .start(null, config)
                        .ifPresent(server -> terminal.say("Started a server at %s. It stays up until %s."
                                .formatted(server.url(), client.suggest("down"))));
            }
        }
        if (wanted != null && !data.wasStartedWith(wanted)) {
            throw Field.invalid(
                    "--config",
                    "would be ignored: a server is already running with other settings. Stop it first with "
                            + client.suggest("down"));
        }
    }

    private void printDetached(JsonNode run, String runId) {
        if (client.json) {
            terminal.out().json(run);
            terminal.flush();
        } else {
            terminal.out().line(Style.PLAIN, runId);
            terminal.say(Style.DIM, "Follow it with %s.".formatted(client.suggest("attach " + runId)));
        }
    }
}
