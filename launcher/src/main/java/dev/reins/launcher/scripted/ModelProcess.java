package dev.reins.launcher.scripted;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;

/** The program that {@link DetachedModel} starts. It serves for as long as its directory's record names it. */
final class ModelProcess {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);

    private ModelProcess() {}

    static void main(String[] arguments) throws IOException, InterruptedException {
        String instance = arguments[0];
        Path directory = Path.of("").toAbsolutePath();
        try (var server = ScriptedModelServer.start(0)) {
            System.out.println(server.port());
            // Our starter closes stdin once it has written the record, or by dying before it could.
            System.in.transferTo(OutputStream.nullOutputStream());
            while (ModelRecord.read(directory)
                    .filter(it -> instance.equals(it.instance()))
                    .isPresent()) {
                Thread.sleep(CHECK_INTERVAL);
            }
        }
    }
}
