package dev.reins.cli.commands;

import dev.reins.cli.DataOption;
import dev.reins.cli.client.Api;
import dev.reins.cli.client.Endpoint;
import dev.reins.cli.client.LocalServer;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.ServerInfo;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.Terminal;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RunStatus;
import java.io.Console;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "down",
        description = "Stops the server on this machine. Active runs work on.",
        footer = {"  reins down", "  reins down --cancel"})
public final class DownCommand implements Callable<Integer> {
    private static final int MAX_NAMED = 20;
    private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(30);

    @Mixin
    private DataOption data;

    @Option(names = "--cancel", description = "Cancel the active runs first.")
    private boolean cancel;

    private final Terminal terminal = Terminal.standard();

    @Override
    public Integer call() throws IOException, InterruptedException {
        var local = new LocalServer(data.directory());
        Optional<ServerInfo> server = local.settled();
        refuseIfAnotherIsMeant(server.map(ServerInfo::url));
        Optional<ProcessHandle> process = server.flatMap(info -> ProcessHandle.of(info.pid()));
        if (process.isEmpty()) {
            terminal.say("No server is running in %s.".formatted(local.data().root()));
            return ExitCode.OK;
        } else if (!process.get().info().commandLine().orElse("").contains("reins.jar")) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The server in %s seems to run in another container. Stop it there."
                            .formatted(local.data().root()));
        }
        // With no gateway there is nobody to ask, which matters only if runs are to be cancelled.
        List<String> active = cancel || server.map(ServerInfo::url).isPresent() ? activeRuns(local.data()) : List.of();
        if (!cancel && !active.isEmpty() && isToldToCancel(active)) {
            cancel = true;
            active = activeRuns(local.data());
        }
        try (var _ = new Activity(terminal, "Stopping the server")) {
            local.stop(process.get());
        }
        terminal.say("The server has stopped.");
        if (!active.isEmpty()) {
            terminal.warn(
                    "Still active: %s.\nTheir agents work on, and another launcher on this host or the next `%s` picks them up. With --cancel, `down` ends them first."
                            .formatted(named(active), data.commandLine("up")));
        }
        return cancel && !active.isEmpty() ? ExitCode.FAILED : ExitCode.OK;
    }

    /** Asks, if a person is there. With no answer the runs are left alone. */
    @SuppressWarnings("SystemConsoleNull") // It is null again since JDK 25.
    private boolean isToldToCancel(List<String> active) {
        Console console = System.console();
        if (console == null || !console.isTerminal()) {
            return false;
        }
        return CompletableFuture.supplyAsync(
                        () -> console.readLine("Still active: %s.%nCancel them before stopping? [y/N] ", named(active)),
                        Thread::startVirtualThread)
                .thenApply(answer -> answer != null && answer.strip().matches("(?i)y(es)?"))
                .completeOnTimeout(false, ANSWER_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private static String named(List<String> runIds) {
        return runIds.stream().limit(MAX_NAMED).collect(Collectors.joining(", "))
                + (runIds.size() > MAX_NAMED ? " and %d more".formatted(runIds.size() - MAX_NAMED) : "");
    }

    private void refuseIfAnotherIsMeant(Optional<String> localUrl) {
        if (!data.isGiven()
                && Endpoint.fromEnvironment(System.getenv())
                        .filter(named -> !localUrl.equals(Optional.of(named.url())))
                        .isPresent()) {
            throw Field.invalid(
                    "REINS_URL",
                    "names a server that `down` cannot stop. Name a data directory on this machine with --data");
        }
    }

    /** Those that are left, after cancelling if that was asked for. A server that cannot say must still stop. */
    private List<String> activeRuns(DataDirectory directory) throws InterruptedException {
        try (var api = new Api(() -> Endpoint.of(directory));
                var _ = new Activity(terminal, "Looking for active runs")) {
            return cancel ? cancelActive(api) : listActive(api);
        } catch (Refusal refusal) {
            if (cancel) {
                throw refusal;
            }
            terminal.warn("The server cannot list its active runs. Any that there are work on.");
            return List.of();
        }
    }

    private List<String> cancelActive(Api api) throws InterruptedException {
        // Oldest last, so that a freed slot starts no queued run.
        CancelCommand.cancel(api, listActive(api), false, data);
        return listActive(api);
    }

    private static List<String> listActive(Api api) throws InterruptedException {
        List<RunStatus> unfinished = Stream.of(RunStatus.values())
                .filter(status -> !status.isFinal())
                .toList();
        return api.list(unfinished, Map.of(), null, Integer.MAX_VALUE, null).runs().stream()
                .map(run -> run.path("runId").asText())
                .toList();
    }
}
