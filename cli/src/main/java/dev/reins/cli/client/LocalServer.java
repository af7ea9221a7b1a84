package dev.reins.cli.client;

import dev.reins.cli.server.BackgroundServer;
import dev.reins.cli.server.DataDirectory;
import dev.reins.cli.server.ServerInfo;
import dev.reins.cli.server.ServerOptions;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The server process of a data directory on this machine. */
public record LocalServer(DataDirectory data) {
    private static final Duration SETTLE_PATIENCE = Duration.ofMinutes(6);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(90);

    /** The running server, after waiting for one that is starting or stopping. */
    public Optional<ServerInfo> settled() throws IOException, InterruptedException {
        var patience = new Patience(SETTLE_PATIENCE);
        do {
            Optional<ServerInfo> running = data.runningServer();
            if (running.isPresent() || !data.isLocked()) {
                return running;
            }
        } while (patience.pause());
        throw new Refusal(
                ErrorCode.UNAVAILABLE,
                "A server holds %s but is not getting ready. See %s.".formatted(data.root(), data.log()));
    }

    /** The server that this call started, or nothing if somebody else's got there first. */
    public Optional<ServerInfo> start(@Nullable Integer port, @Nullable Path config)
            throws IOException, InterruptedException {
        if (settled().isPresent()) {
            return Optional.empty();
        }
        try {
            return Optional.of(BackgroundServer.start(new ServerOptions(data, port, config, Set.of(), null)));
        } catch (Refusal refusal) {
            if (settled().isEmpty()) {
                throw refusal;
            }
            return Optional.empty();
        }
    }

    /** Sends SIGTERM and waits until the process is gone. */
    public void stop(ProcessHandle process) throws IOException, InterruptedException {
        if (!process.destroy() && process.isAlive()) {
            throw new Refusal(
                    ErrorCode.UNAVAILABLE,
                    "The server (pid %d) belongs to another user. Stop it as that user.".formatted(process.pid()));
        }
        var patience = new Patience(STOP_PATIENCE);
        // An orphan that nobody reaps counts as alive for ever, but has no command and no lock.
        while (process.isAlive() && (process.info().command().isPresent() || data.isLocked())) {
            if (!patience.pause()) {
                throw new Refusal(
                        ErrorCode.UNAVAILABLE,
                        "The server has not stopped after %d s. See %s; `kill -9 %d` ends it and loses nothing."
                                .formatted(STOP_PATIENCE.toSeconds(), data.log(), process.pid()));
            }
        }
    }
}
