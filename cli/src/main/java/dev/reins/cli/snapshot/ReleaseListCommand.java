package dev.reins.cli.snapshot;

import dev.reins.cli.view.Harmless;
import dev.reins.cli.view.Terminal;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        aliases = "ls",
        description = "Lists the published images, newest first, and marks the configured one.",
        footer = {"  reins snapshot list --config reins.yaml", "  reins snapshot list --provider docker --json"})
final class ReleaseListCommand extends ReleaseCommand {
    @Option(names = "--json", description = "One JSON object a line.")
    private boolean json;

    private record Row(String name, String commit, String state, Instant createdAt, boolean configured) {}

    @Override
    void run(Releases releases) throws IOException {
        List<Row> rows = releases.shelf().list().stream()
                .sorted(Comparator.comparing(Shelf.Entry::createdAt).reversed())
                .map(entry -> new Row(
                        releases.reference(entry.name()),
                        entry.name().commit(),
                        entry.state(),
                        entry.createdAt(),
                        releases.current().equals(Optional.of(entry.name()))))
                .toList();
        if (json) {
            rows.forEach(Terminal.standard().out()::json);
        } else if (rows.isEmpty()) {
            Terminal.standard().say("Nothing has been published. See `reins snapshot publish --help`.");
        } else {
            String layout = "%s %-"
                    + rows.stream().mapToInt(row -> row.name().length()).max().orElseThrow() + "s  %-20s  %s";
            print(layout.formatted(" ", "NAME", "CREATED", "STATE"));
            rows.forEach(row -> print(layout.formatted(
                    row.configured() ? "*" : " ",
                    row.name(),
                    row.createdAt().truncatedTo(ChronoUnit.SECONDS),
                    Harmless.oneLine(row.state()))));
        }
    }
}
