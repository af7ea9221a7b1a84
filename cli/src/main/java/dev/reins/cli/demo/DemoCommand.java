package dev.reins.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.cli.client.Api;
import dev.reins.cli.client.Endpoint;
import dev.reins.cli.client.Follower;
import dev.reins.cli.client.LocalServer;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.commands.InstallCommand;
import dev.reins.cli.commands.OnInterrupt;
import dev.reins.cli.view.Activity;
import dev.reins.cli.view.LiveView;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Pin;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Runs a real agent through the whole pipeline, with no key, and leaves nothing behind.",
        footer = {"  reins demo"})
public final class DemoCommand implements Callable<Integer> {
    private static final Duration CLEAN_UP_PATIENCE = Duration.ofMinutes(2);
    private static final String WHAT_NEXT = """

            Try next:
              bin/reins run --model scripted --repo . "RUN: git log --oneline -3"
              bin/reins ls
              bin/reins down
            With OPENAI_API_KEY set as the server starts, a real model does the work:
              bin/reins run --repo . "Explain this repository"
            README.md lists the manual's pages.""";

    private final Terminal terminal = Terminal.standard();
    private final CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
    private boolean cleaningUp;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Thread demo = Thread.currentThread();
        try (var _ = new OnInterrupt(CLEAN_UP_PATIENCE, () -> interrupt(demo))) {
            try (var scratch = new Scratch()) {
                try {
                    perform(scratch);
                } finally {
                    beginCleanUp();
                }
            } catch (InterruptedException e) {
                return ExitCode.INTERRUPTED;
            } finally {
                cleanedUp.complete(true);
            }
        }
        terminal.say("The server is stopped and its data removed.\n" + WHAT_NEXT);
        return ExitCode.OK;
    }

    private void perform(Scratch scratch) throws IOException, InterruptedException {
        terminal.say(Style.BOLD, "The real Codex CLI will fix a typo, led by a scripted model that needs no key.");
        Pin pin = Harnesses.require(DemoScript.HARNESS).pin().orElseThrow();
        Path codex = InstallCommand.install(pin, terminal).resolve(pin.executable());
        Optional<String> problem = scratch.probe();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        } else if (problem.isPresent() && !System.getProperty("os.name").equals("Linux")) {
            throw new Refusal(ErrorCode.UNAVAILABLE, problem.get());
        } else if (problem.isPresent()) {
            terminal.warn(
                    problem.get()
                            + "\nThis demo is a fixed, harmless script, so it goes on with NO SANDBOX, on the `host` provider. Other runs are refused until that is put right.");
            Files.writeString(scratch.data().config(), "launcher: { providers: [host] }\n");
        }
        scratch.pullImage(terminal);
        try (var _ =
                Activity.announce(terminal, "Starting a temporary server: Kafka, projector, launcher and gateway")) {
            new LocalServer(scratch.data()).start(0, null);
        }
        try (var api = new Api(() -> Endpoint.of(scratch.data()))) {
            watch(
                    api,
                    Api.typed(
                            api.submit(DemoScript.request(scratch.runId(), problem.isEmpty(), codex), terminal::warn)));
        }
    }

    private void watch(Api api, Run admitted) throws IOException, InterruptedException {
        var seen = new AtomicLong();
        UnaryOperator<String> commandLine = command -> "reins " + command;
        try (var view = new LiveView(terminal, admitted, commandLine)) {
            Run run = Api.typed(new Follower(api, admitted.runId(), 0, terminal::warn, commandLine).follow(entries -> {
                seen.addAndGet(entries.size());
                view.show(entries);
            }));
            view.end(run);
            var patch = new ByteArrayOutputStream();
            if (run.changes() != null) {
                api.patch(run.runId(), patch::writeBytes);
                terminal.say(Style.BOLD, "\nIts patch, as `reins diff` prints it:");
                terminal.out().verbatim(patch.toByteArray(), true);
            }
            DemoScript.fault(run, patch.toString(UTF_8), seen.get()).ifPresent(fault -> {
                throw new Refusal(ErrorCode.INTERNAL, "The demo failed: %s. See above.".formatted(fault));
            });
            terminal.say("\nThe typo is fixed, and all %d journal entries came through Kafka and the WebSocket."
                    .formatted(seen.get()));
        }
    }

    /** The demo's own thread cleans up, so that nothing is started after that. */
    private void interrupt(Thread demo) {
        synchronized (this) {
            if (!cleaningUp) {
                demo.interrupt();
            }
        }
        try {
            terminal.farewell("Stopping the demo and removing its files.");
        } finally {
            cleanedUp.join();
        }
    }

    private synchronized void beginCleanUp() {
        cleaningUp = true;
        // An interrupt that came too late to stop the demo must not stop its cleaning up.
        var _ = Thread.interrupted();
    }
}
