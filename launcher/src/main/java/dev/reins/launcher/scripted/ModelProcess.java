package dev.reins.launcher.scripted;

import dev.reins.launcher.pins.DirectoryLock;
import dev.reins.launcher.source.TimeLimit;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** The program that {@link DetachedModel} starts. It serves while its directory's record names it, and its starter lives or a run has a lease. */
final class ModelProcess {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);

    private static final Duration LOCK_LIMIT = Duration.ofMinutes(1);

    private ModelProcess() {}

    static void main(String[] arguments) throws IOException, InterruptedException {
        OwnSession.begin();
        String instance = arguments[0];
        Path directory = Path.of("").toAbsolutePath();
        Optional<ProcessHandle> starter = ProcessHandle.current().parent();
        try (var server = ScriptedModelServer.start(
                new InetSocketAddress(InetAddress.ofLiteral(arguments[1]), 0), _ -> OptionalInt.empty())) {
            System.out.println(server.port());
            // Our starter closes stdin once it has written the record, or by dying before it could.
            System.in.transferTo(OutputStream.nullOutputStream());
            while (ownRecord(directory, instance).isPresent()) {
                Thread.sleep(CHECK_INTERVAL);
                if (!ProcessHandle.current().parent().equals(starter)) {
                    retireUnlessLeased(directory, instance);
                }
            }
        }
    }

    /** A launcher writes its lease and then reads the record, so one of us sees what the other did. */
    private static void retireUnlessLeased(Path directory, String instance) throws IOException, InterruptedException {
        var leases = new Leases(directory);
        if (!leases.anyHolds()) {
            DirectoryLock.holding(directory, new TimeLimit("Retiring the scripted model", LOCK_LIMIT), () -> {
                Optional<ModelRecord> own = ownRecord(directory, instance);
                if (own.isPresent()) {
                    ModelRecord.delete(directory);
                    if (leases.anyHolds()) {
                        own.get().write(directory);
                    }
                }
                return own;
            });
        }
    }

    private static Optional<ModelRecord> ownRecord(Path directory, String instance) {
        return ModelRecord.read(directory).filter(it -> instance.equals(it.instance()));
    }
}
