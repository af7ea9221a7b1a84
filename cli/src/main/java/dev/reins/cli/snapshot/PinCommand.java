package dev.reins.cli.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.cli.commands.ExitCode;
import dev.reins.cli.view.Style;
import dev.reins.cli.view.Terminal;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "pin",
        description =
                "Resolves the sandbox image's missing pins: image digests, the apt date and conda-forge locks. Needs a network.",
        footer = {"  reins snapshot pin", "  reins snapshot pin --update"})
public final class PinCommand implements Callable<Integer> {
    @Option(names = "--folder", paramLabel = "DIR", description = "The image's folder. Default: ${DEFAULT-VALUE}.")
    private Path folder = Path.of("image/sandbox");

    @Option(names = "--update", description = "Also move the pins that are set to what is current.")
    private boolean update;

    @Option(
            names = "--apt-snapshots",
            paramLabel = "URL",
            description = "Where to check the date. Default: ${DEFAULT-VALUE}.")
    private URI aptSnapshots = URI.create("https://snapshot.debian.org");

    @Option(names = "--conda-channel", paramLabel = "URL", description = "A mirror of conda-forge.")
    private String condaChannel = "conda-forge";

    @Override
    public Integer call() throws IOException, InterruptedException {
        Terminal terminal = Terminal.standard();
        List<String> changes = resolve();
        (changes.isEmpty() ? List.of("No pin was missing. --update moves them.") : changes)
                .forEach(change -> terminal.out().line(Style.PLAIN, change));
        terminal.flush();
        List<String> left = ImageInputs.unpinned(folder);
        left.forEach(terminal::complain);
        return left.isEmpty() ? ExitCode.OK : ExitCode.FAILED;
    }

    /** Writes nothing until all is resolved, so that pins which belong together change together. */
    List<String> resolve() throws IOException, InterruptedException {
        ImagePins pins = ImagePins.of(folder);
        var changes = new ArrayList<String>();
        var files = new LinkedHashMap<Path, JsonNode>();
        try (var sources = new PinSources()) {
            for (ImagePins.Image image : pins.images()) {
                if (update || !image.isPinned()) {
                    String digest = sources.digestOf(image.name());
                    pins.setDigest(image, digest);
                    changes.add("%s is %s".formatted(image.name(), digest));
                }
            }
            // A base that is newer than the archive can hold packages which the archive's conflict with.
            if (update || !changes.isEmpty() || !pins.hasPastAptDate()) {
                String date = ImagePins.APT_DATE.format(Instant.now().truncatedTo(ChronoUnit.DAYS));
                sources.requireAptDate(aptSnapshots, date);
                pins.setAptDate(date);
                changes.add("apt is at " + date);
                files.put(folder.resolve(ImagePins.FILE), pins.json());
            }
        }
        for (ImagePins.Environment environment : pins.environments()) {
            if (update || !environment.isLocked()) {
                files.put(environment.lock(), CondaSolver.lock(environment.wanted(), condaChannel));
                changes.add("%s locks %s".formatted(environment.lock(), String.join(", ", environment.wanted())));
            }
        }
        for (Map.Entry<Path, JsonNode> file : files.entrySet()) {
            ImagePins.write(file.getKey(), file.getValue());
        }
        return changes;
    }
}
