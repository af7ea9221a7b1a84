package dev.reins.cli;

import dev.reins.cli.client.Endpoint;
import dev.reins.cli.server.BackgroundServer;
import dev.reins.cli.server.Role;
import dev.reins.cli.server.Server;
import dev.reins.cli.server.ServerInfo;
import dev.reins.cli.server.ServerOptions;
import dev.reins.cli.view.Terminal;
import dev.reins.launcher.scripted.OwnSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "up",
        description = "Runs the server: all four roles in one process, unless told otherwise.",
        footer = {"  reins up --detach", "  reins up --roles gateway,projector --kafka cluster.properties"})
final class UpCommand implements Callable<Integer> {
    @Mixin
    private DataOption data;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The gateway's port; 0 picks a free one. Default: the one it had last, else 7420.")
    private @Nullable Integer port;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "The YAML configuration. Default: config.yaml in the data directory, if it is there.")
    private @Nullable Path config;

    @Option(
            names = "--roles",
            split = ",",
            paramLabel = "ROLE",
            description = "Some of kafka, gateway, launcher and projector.")
    private Set<Role> roles = EnumSet.noneOf(Role.class);

    @Option(
            names = "--kafka",
            paramLabel = "FILE",
            description = "A Kafka client properties file, to use that cluster in place of the embedded one.")
    private @Nullable Path kafka;

    @Option(names = "--detach", description = "Return once the server is ready, and leave it running.")
    private boolean detach;

    @Option(names = BackgroundServer.OWN_SESSION, hidden = true)
    private boolean ownSession;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (ownSession) {
            OwnSession.begin();
        }
        var options = new ServerOptions(data.directory(), port, config, roles, kafka);
        if (detach) {
            ServerInfo info = BackgroundServer.start(options);
            System.out.printf(
                    "Reins is running%s (pid %d). Its log is %s%n",
                    info.url() == null ? "" : " at " + info.url(),
                    info.pid(),
                    options.data().log());
            offerConsole(info);
            return 0;
        }
        var server = new Server(options);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close, "reins-shutdown"));
        offerConsole(server.start());
        // Until a signal ends the process.
        new CountDownLatch(1).await();
        return 0;
    }

    /** The link holds the token, so it goes only to a screen, and never to what may be a log. */
    private void offerConsole(ServerInfo info) {
        if (info.url() != null && info.token() != null) {
            System.out.println(
                    Terminal.standard().out().isScreen()
                            ? "Console: " + new Endpoint(info.url(), info.token(), info.ca()).consoleLink()
                            : "`%s` prints a link to the console.".formatted(data.commandLine("console")));
        }
    }
}
