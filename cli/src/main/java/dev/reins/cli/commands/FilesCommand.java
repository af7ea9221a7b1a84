package dev.reins.cli.commands;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.client.Api;
import dev.reins.cli.view.Harmless;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import dev.reins.cli.view.Wording;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Visit;
import dev.reins.schemas.WorkspacePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "files",
        description = "Lists a directory of a run's workspace as it is now, or downloads a file of it.",
        footer = {"  reins files fix-1", "  reins files fix-1 docs/report.docx --pdf -o downloads"})
public final class FilesCommand implements Callable<Integer> {
    @Mixin
    private ClientOptions client;

    @Parameters(index = "0", paramLabel = "RUN", description = "The run's id.")
    private String runId;

    @Parameters(index = "1", arity = "0..1", paramLabel = "PATH", description = "Default: the workspace.")
    private String given = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            description = "Where to put a file. Default: the current directory.")
    private @Nullable Path directory;

    @Option(names = "--pdf", description = "Convert an Office document to PDF, in the sandbox.")
    private boolean pdf;

    @Option(names = "--force", description = "Replace a file of the same name.")
    private boolean force;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Terminal terminal = Terminal.standard();
        String path = WorkspacePath.relativeOrEmpty("PATH", given);
        try (Api api = client.connect()) {
            JsonNode found = api.visit(runId, path, pdf);
            if (found.has("entries") && (directory != null || pdf)) {
                throw new Refusal(
                        ErrorCode.INVALID_REQUEST,
                        "That is a directory, and -o and --pdf are for a file. Name one in it.");
            } else if (client.json) {
                terminal.out().json(found);
            } else if (found.has("entries")) {
                list(found, terminal);
            } else {
                Path target = vacantPlaceFor(path);
                WholeFile.write(
                        target, force, out -> api.download(found.path("url").asText(), out));
                terminal.out().line(Style.PLAIN, Harmless.oneLine(target.toString()));
            }
        }
        terminal.flush();
        return ExitCode.OK;
    }

    private static void list(JsonNode listing, Terminal terminal) {
        for (JsonNode entry : listing.path("entries")) {
            terminal.out()
                    .line(Style.PLAIN, Wording.entry(Json.MAPPER.convertValue(entry, Visit.DirectoryEntry.class)));
        }
        if (listing.path("truncated").asBoolean()) {
            terminal.warn("The directory has more than these. The others can still be fetched by name.");
        }
    }

    private Path vacantPlaceFor(String path) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        Path target = Objects.requireNonNullElse(directory, Path.of(""))
                .resolve(pdf ? name.replaceFirst("(?s)(?<=.)\\.[^.]*$", "") + ".pdf" : name);
        if (!force && Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw new Refusal(
                    ErrorCode.CONFLICT,
                    "%s exists. Replace it with --force, or choose another directory with -o.".formatted(target));
        }
        return target;
    }
}
