package dev.reins.cli.commands;

import dev.reins.cli.client.Api;
import dev.reins.cli.view.Harmless;
import dev.reins.cli.view.Meter;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.Artifact;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "artifacts",
        description = "Lists a finished run's artifacts. With a PATH or -o, downloads them.",
        footer = {"  reins artifacts fix-1", "  reins artifacts fix-1 out/report.pdf -o downloads"})
public final class ArtifactsCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Parameters(index = "1..*", paramLabel = "PATH", description = "An artifact, or a directory of them. Default: all.")
    private List<String> paths = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            description = "Where to put them, each under its path. Default: the current directory.")
    private @Nullable Path directory;

    @Option(names = "--force", description = "Replace files that differ.")
    private boolean force;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Terminal terminal = Terminal.standard();
        try (Api api = client.connect()) {
            List<Artifact> artifacts = chosen(Api.typed(api.find(runId)));
            if (artifacts.isEmpty()) {
                terminal.say("%s has no artifacts. A request names them in `artifacts`, or with --artifact."
                        .formatted(runId));
            }
            if (directory != null || !paths.isEmpty()) {
                download(api, artifacts, terminal);
            } else if (!client.json) {
                artifacts.forEach(artifact -> terminal.out().line(Style.PLAIN, Wording.artifact(artifact)));
            }
            if (client.json) {
                terminal.out().json(artifacts);
            }
        }
        terminal.flush();
        return ExitCode.OK;
    }

    private List<Artifact> chosen(Run run) {
        if (!run.status().isFinal()) {
            throw Refusal.noArtifactsYet(run);
        }
        return paths.isEmpty()
                ? run.artifacts()
                : paths.stream()
                        .flatMap(path -> under(run, path).stream())
                        .distinct()
                        .toList();
    }

    private List<Artifact> under(Run run, String given) {
        String path = WorkspacePath.relative("PATH", given);
        List<Artifact> found = run.artifacts().stream()
                .filter(artifact -> (artifact.path() + "/").startsWith(path + "/"))
                .toList();
        if (found.isEmpty()) {
            throw new Refusal(
                    ErrorCode.NOT_FOUND,
                    "Run %s has no artifact at %s. %s lists them."
                            .formatted(runId, given, client.suggest("artifacts " + runId)));
        }
        return found;
    }

    private void download(Api api, List<Artifact> artifacts, Terminal terminal)
            throws IOException, InterruptedException {
        var destination = new Destination(Objects.requireNonNullElse(directory, Path.of("")), force);
        // All are looked at first, so that a refusal leaves the directory as it was.
        Set<Artifact> lacking = new HashSet<>();
        for (Artifact artifact : artifacts) {
            if (destination.lacks(artifact)) {
                lacking.add(artifact);
            }
        }
        for (Artifact artifact : artifacts) {
            if (lacking.contains(artifact)) {
                try (InputStream content = api.artifact(runId, artifact);
                        var meter = new Meter(terminal, artifact)) {
                    destination.save(artifact, content, meter);
                }
            }
            if (!client.json) {
                terminal.out()
                        .line(
                                Style.PLAIN,
                                Harmless.oneLine(destination.pathOf(artifact).toString()));
                terminal.flush();
            }
        }
    }
}
