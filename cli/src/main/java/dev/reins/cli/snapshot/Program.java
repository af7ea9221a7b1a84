package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * One of the user's programs, run within a deadline.
 *
 * @param mergesErrors for one whose output is a log, which explains a failure at its end
 */
record Program(
        String command, Path directory, Map<String, String> environment, Duration deadline, boolean mergesErrors) {
    private static final int MAX_QUOTED_LINES = 40;

    static String lastWords(HostCommand ended) {
        List<String> lines = (new String(ended.stdout(), UTF_8) + ended.stderr())
                .strip()
                .lines()
                .toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - MAX_QUOTED_LINES), lines.size()));
    }

    /** Returns its output. */
    String succeed(String purpose, List<String> arguments) throws IOException, InterruptedException {
        HostCommand ended = run(arguments);
        if (ended.status() != 0) {
            throw new IOException("%s failed: `%s` exited with %d.\n%s"
                    .formatted(purpose, command, ended.status(), lastWords(ended))
                    .strip());
        }
        return new String(ended.stdout(), UTF_8);
    }

    HostCommand run(List<String> arguments) throws IOException, InterruptedException {
        var program = new ProcessBuilder(
                        Stream.concat(Stream.of(command), arguments.stream()).toList())
                .directory(directory.toFile())
                .redirectErrorStream(mergesErrors);
        program.environment().putAll(environment);
        return HostCommand.run(
                program,
                new byte[0],
                new TimeLimit("`%s %s`".formatted(command, arguments.getFirst()), deadline),
                "Install it. The configuration's release.builder and release.scan.program can name others than docker and trivy.");
    }
}
